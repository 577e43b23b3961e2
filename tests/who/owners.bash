# Adds what processes hold to a tree of tests/report/tree.bash.

# shellcheck disable=SC2034
MIB=$((1 << 20)) A=0000:01:00.0 B=0000:02:00.0

# job PID NAME UID CGROUP_LISTING PINNED_MIB
job() {
	process "$1" "$2" $(($5 << 10))
	printf 'Tgid:\t%s\nUid:\t%s\t0\t0\t0\n' "$1" "$3" >>"$TREE/proc/$1/status"
	put "proc/$1/cgroup" "$4"
}

# thread TID PID
thread() {
	cp -r "$TREE/proc/$2" "$TREE/proc/$1"
	put "proc/$1/comm" worker
}

# card ADDRESS NUMBER: an mlx5 function in use, behind an IOMMU that translates.
card() {
	local kind
	pci "$1" mlx5_core
	rdma "$1" "mlx5_$2" ACTIVE
	netdev "$1" "eth$2" carrier
	put "$DEVICE/iommu_group/type" DMA-FQ
	put "sys/class/infiniband_verbs/uverbs$2/ibdev" "mlx5_$2"
	put "sys/class/infiniband_verbs/uverbs$2/dev" "231:$((192 + $2))"
	answer rdma "summary device=mlx5_$2 pd=9 cq=9 qp=9 cm_id=0 mr=100000 ctx=9 srq=0"
	for kind in ctx pd mr; do answer rdma-owners "listed device=mlx5_$2 kind=$kind cut_short=0"; done
}

# holds NUMBER PID REGIONS MIB [FIELD...]: a context with a PD, a QP, and regions of so much in all.
# The context has the number of its process.
holds() {
	local start="object device=mlx5_$1 pid=$2 context=$2"
	answer rdma-owners "$start kind=ctx count=1" "$start kind=pd count=1 users=$(($3 + 1))" \
		"$start kind=mr count=$3 bytes=$(($4 * MIB)) ${*:5}"
}

# left NUMBER CONTEXT MIB: the same, made by a thread that has ended.
left() {
	local start="object device=mlx5_$1 context=$2"
	answer rdma-owners "$start kind=ctx count=1" "$start kind=pd count=1 users=1" \
		"$start kind=mr count=1 bytes=$(($3 * MIB))"
}

# charged CGROUP MIB UNMAPPED_MIB ADDRESS=MIB...: the pages that it pays for, and each table's share.
charged() {
	local share
	answer pinned-pages "charged inode=$((${#1} ? 7 : 0)) ${1:+cgroup=$1 }bytes=$(($2 * MIB)) unmapped=$(($3 * MIB))"
	for share in "${@:4}"; do
		answer pinned-pages "share pci=${share%=*} bytes=$((${share#*=} * MIB))"
	done
}

SLURM=/system.slice/node_slurmstepd.scope/job_4101/step_0/user/task_0

# Two ranks of a Slurm job and a service, on two cards.
three_jobs() {
	machine tree
	card $A 0
	card $B 1
	job 10 small 0 0::/system.slice/cache.service 8
	job 20 rank0 1000 "0::$SLURM" 192
	job 21 rank1 1000 "0::$SLURM" 32
	holds 0 10 2 8
	holds 0 20 3 192
	holds 0 21 1 16
	holds 1 21 1 16
	answer pinned-pages "table pci=$A bytes=$((88 * MIB))" "table pci=$B bytes=$((16 * MIB))"
	charged $SLURM 80 0 $A=80 $B=16
	charged /system.slice/cache.service 8 0 $A=8
}
