# Builds a machine as a tree for --from, laid out as the kernel lays out sysfs.
# Start with `machine DIR`; the rest add to that one.

# put PATH TEXT
put() {
	[ -d "$TREE/${1%/*}" ] || mkdir -p "$TREE/${1%/*}"
	printf '%s\n' "$2" >"$TREE/$1"
}

# link PATH TARGET: both from the root. The link is relative, as in sysfs.
link() {
	local depth=${1//[^\/]/}
	[ -d "$TREE/${1%/*}" ] || mkdir -p "$TREE/${1%/*}"
	ln -sfn "${depth//\//../}$2" "$TREE/$1"
}

# answer QUERY RECORD...: what netlink or /proc would say.
answer() {
	printf '%s\n' "${@:2}" >>"$TREE/queries/$1"
}

# machine DIR [FIELD=VALUE...]: seen whole, by root. The fields override those of the system query.
machine() {
	local field fields=${*:2}
	TREE=$1
	NEXT_INDEX=1
	mkdir -p "$TREE"/{queries,sys/class/infiniband,sys/bus/pci/devices,sys/kernel/debug/mlx5}
	for field in hostname=node1 kernel=6.12.0 arch=x86_64 page_size=4096 root=1 container=0 complete=1; do
		[[ " $fields" == *" ${field%=*}="* ]] || fields+=" $field"
	done
	answer system "system ${fields# }"
	answer rdma 'rdma netns=shared'
	answer net 'walk namespaces=0 unreadable=0'
	answer holders 'scan processes=1 unreadable=0'
}

# device_of ADDRESS: sets DEVICE to the function's folder.
device_of() {
	DEVICE=sys/devices/pci${1%:*}/$1
}

# pci ADDRESS DRIVER [VENDOR DEVICE]
pci() {
	device_of "$1"
	put "$DEVICE/vendor" "${3:-0x15b3}"
	put "$DEVICE/device" "${4:-0x1021}"
	put "$DEVICE/class" 0x020000
	put "$DEVICE/numa_node" 0
	link "sys/bus/pci/devices/$1" "$DEVICE"
	link "$DEVICE/driver" "sys/bus/pci/drivers/$2"
	if [ ! -d "$TREE/sys/bus/pci/drivers/$2" ]; then
		link "sys/bus/pci/drivers/$2/module" "sys/module/$2"
		put "sys/module/$2/taint" ''
	fi
}

# vf PF ADDRESS DRIVER
vf() {
	local pf
	device_of "$1"
	pf=$DEVICE
	pci "$2" "$3"
	link "$DEVICE/physfn" "$pf"
	link "$pf/virtfn$((NEXT_INDEX++))" "$DEVICE"
}

# aux ADDRESS NAME [DRIVER]
aux() {
	device_of "$1"
	put "$DEVICE/$2/uevent" ''
	link "sys/bus/auxiliary/devices/$2" "$DEVICE/$2"
	[ $# -lt 3 ] || link "$DEVICE/$2/driver" "sys/bus/auxiliary/drivers/$3"
}

# netdev ADDRESS NAME carrier|no-carrier|down: leaves its ifindex in INDEX.
netdev() {
	local up=1 carrier=0 folder
	device_of "$1"
	folder=$DEVICE/net/$2
	INDEX=$((++NEXT_INDEX))
	[ "$3" != down ] || up=0
	[ "$3" != carrier ] || carrier=1
	put "$folder/flags" "0x100$((2 + up))"
	put "$folder/ifindex" $INDEX
	put "$folder/mtu" 1500
	put "$folder/carrier" $carrier
	put "$folder/carrier_up_count" $carrier
	put "$folder/carrier_changes" $((1 + carrier))
	link "sys/class/net/$2" "$folder"
	answer net "link name=$2 index=$INDEX up=$up carrier=$carrier parent=$1"
}

# address INDEX PREFIX NETWORK
address() {
	answer net "address index=$1 address=$2" "route index=$1 count=3 first=$3"
}

# rdma ADDRESS NAME ACTIVE|INIT|DOWN [LINK_LAYER]: with one port. Follow it with `objects`.
rdma() {
	local layer=${4:-Ethernet} state='4: ACTIVE' physical='5: LinkUp' folder
	device_of "$1"
	folder=$DEVICE/infiniband/$2
	case $3/$layer in
	INIT/*) state='2: INIT' ;;
	DOWN/Ethernet) state='1: DOWN' physical='3: Disabled' ;;
	DOWN/*) state='1: DOWN' physical='2: Polling' ;;
	esac
	put "$folder/ports/1/state" "$state"
	put "$folder/ports/1/phys_state" "$physical"
	put "$folder/ports/1/link_layer" "$layer"
	link "sys/class/infiniband/$2" "$folder"
	answer rdma "device name=$2" "port device=$2 port=1 state=$3 phys_state=${physical#* }"
}

# objects NAME ['KIND COUNT FIELDS'...]: all the objects of an RDMA device.
objects() {
	local name=$1 kind count fields summary='' object
	local -A total=()
	for object in "${@:2}"; do
		read -r kind count fields <<<"$object"
		total[$kind]=$((${total[$kind]:-0} + count))
		answer rdma "object device=$name kind=$kind count=$count $fields"
	done
	for kind in pd cq qp cm_id mr ctx srq; do
		summary+=" $kind=${total[$kind]:-0}"
		answer rdma "listed device=$name kind=$kind"
	done
	answer rdma "summary device=$name$summary"
}

IDLE_PORT=('pd 1 module=ib_core' 'cq 1 module=ib_core' 'qp 1 module=ib_core type=GSI')
IDLE_MLX5=("${IDLE_PORT[@]}" 'pd 2 module=mlx5_ib' 'cq 2 module=mlx5_ib' 'srq 2 module=mlx5_ib')

# pages FUNCTION TOTAL [TYPE=COUNT...]: mlx5's firmware-page counters.
pages() {
	local share
	put "sys/kernel/debug/mlx5/$1/pages/fw_pages_total" "$2"
	for share in "${@:3}"; do
		put "sys/kernel/debug/mlx5/$1/pages/fw_pages_${share%=*}" "${share#*=}"
	done
}

# process PID NAME [PINNED_KIB LIMIT_BYTES [CAPABILITIES]]
process() {
	put "proc/$1/comm" "$2"
	put "proc/$1/status" "VmPin:	${3:-0} kB"$'\n'"CapEff:	${5:-0000000000000000}"
	put "proc/$1/limits" "Max locked memory         ${4:-unlimited}  unlimited  bytes"
}

# mlx5 ADDRESS NUMBER carrier|no-carrier|down [OBJECTS...]: a whole RoCE function, as mlx5_NUMBER
# and ethNUMBER, with 100 MiB of firmware pages.
mlx5() {
	local state=DOWN
	[ "$3" != carrier ] || state=ACTIVE
	pci "$1" mlx5_core
	aux "$1" "mlx5_core.rdma.$2" mlx5_ib.rdma
	rdma "$1" "mlx5_$2" $state
	objects "mlx5_$2" "${IDLE_MLX5[@]}" "${@:4}"
	pages "$1" 25600
	netdev "$1" "eth$2" "$3"
}
