# The report on a real kernel. Each step undoes itself, so that the next starts from an idle host.

report() {
	record "$1" rdmacost --json "${@:2}"
}

qp_count_is() {
	rdma resource show "$1" | grep -q " qp $2 "
}

pid_has_open() {
	find "/proc/$1/fd" -lname "$2" | grep -q .
}

record empty rdmacost
record modules_after_empty cat /proc/modules

modprobe -a e1000e macvlan 8021q bonding ib_uverbs ib_umad rdma_ucm
load_weightnic
ip -batch - <<-'COMMANDS'
	link set lo up
	link set wn0 up
	link set wn1 up
COMMANDS
add_rxe rxe1 eth1
report down
setup_rxe
record gsi rdma resource show qp link rxe0
report idle
record idle_table rdmacost
record unprivileged as_nobody rdmacost --json
record unprivileged_table as_nobody rdmacost

(ulimit -l 1024 && exec setpriv --bounding-set=-ipc_lock ibv_rc_pingpong -d rxe0 -g 1 -s 900000) \
	>/dev/null &
server=$!
echo $server >/w/server.pid
wait_for qp_count_is rxe0 2
report pingpong
record pingpong_table rdmacost
record snapshot rdmacost snapshot /w/host.snapshot
record verbose rdmacost -v
record other_pid_namespace unshare --pid --fork --mount-proc rdmacost --json
kill $server
wait_for qp_count_is rxe0 1

# The same device under another name, as a container would have it.
mknod /tmp/renamed c "$(cut -d: -f1 /sys/class/infiniband_mad/umad1/dev)" \
	"$(cut -d: -f2 /sys/class/infiniband_mad/umad1/dev)"
sleep 1000 3</tmp/renamed &
holder=$!
echo $holder >/w/holder.pid
wait_for pid_has_open $holder /tmp/renamed
report open_file
kill $holder
wait $holder || true

ip netns add blue
ip link add mv0 link wn0 netns blue type macvlan
record uppers ls /sys/class/net/wn0/
report macvlan
ip -n blue link del mv0

# No name and no id: only a process keeps this one alive.
unshare --net sleep 1000 &
hidden=$!
wait_for file_is /proc/$hidden/comm sleep
ip link add mv1 link wn0 netns $hidden type macvlan
report macvlan_unnamed
nsenter --net --target $hidden ip link del mv1
kill $hidden

ip link set wn0 netns blue
report moved
ip -n blue link set wn0 netns 1
ip link set wn0 up

ip address add 198.51.100.1/24 dev wn0
report address
ip address flush dev wn0 scope global
ip route add 203.0.113.0/24 dev wn0 table 77
report route
ip route flush table 77
ip route add 203.0.113.0/24 nexthop dev eth0 nexthop dev wn0
report multipath
ip route del 203.0.113.0/24
ip link add wn0.7 link wn0 type vlan id 7
report vlan
ip link del wn0.7
ip -batch - <<-'COMMANDS'
	link add team type bond mode active-backup
	link set wn0 down
	link set wn0 master team
COMMANDS
report bond
ip link del team
ip link set wn0 up

echo 1 >/sys/class/net/wn0/carrier
echo 0 >/sys/class/net/wn0/carrier
report had_link

echo weightnic.rdma.89 >/sys/bus/auxiliary/drivers/weightnic.rdma/unbind
report no_rdma_device
echo weightnic.rdma.89 >/sys/bus/auxiliary/drivers/weightnic.rdma/bind

ip netns del blue

setup_nvme_of 192.0.2.1
report nvme

echo integrity >/sys/kernel/security/lockdown
report lockdown
echo confidentiality >/sys/kernel/security/lockdown
report confidentiality

# Through a pipe, which an abandoned reader must not hold open.
set_weightnic stall_read=1
record blocked bash -c 'set -o pipefail; rdmacost --json | cat'
set_weightnic stall_read=0
