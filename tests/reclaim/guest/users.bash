# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/holders.bash"

# with NAME WAY ARGUMENT
with() {
	start "${@:2}"
	look "$1"
	stop
}

# A macvlan on wn0 in the namespace `a`. Made in place, it leaves that namespace no id here.
hide_macvlan() {
	ip netns add a
	ip link add link wn0 name mv netns a type macvlan
}

has_no_macvlan() {
	ip link add probe type bridge
	wait_for ip link set wn0 master probe
	ip link delete probe
}

modprobe -a macvlan vxlan bridge e1000e ib_umad
look nobody

for way in capture lldp xsk xdp; do with $way $way wn0; done
[ "$LAB_KERNEL" = 6.1 ] || with tcx tcx wn0
record tcx-denied setpriv --bounding-set=-net_admin,-sys_admin rdmacost --json
cp "$USE_NIC" /tmp/dhclient
USE_NIC=/tmp/dhclient with dhclient capture wn0

tc qdisc add dev wn1 clsact
tc filter add dev wn1 ingress matchall action mirred egress mirror dev wn0
look mirred
tc qdisc delete dev wn1 clsact

ip address add fe80::1234/64 dev wn0
ip address add 192.0.2.1 peer 192.0.2.9 dev wn0 scope link
ip address add 198.51.100.1/24 broadcast 198.51.100.127 dev wn0
record addresses-before ip -oneline address show wn0
reclaim --allow address,route $F0 >/dev/null 2>&1
rdmacost restore --all >/dev/null 2>&1
record addresses-after ip -oneline address show wn0
ip -4 address flush dev wn0
look link-local
ip address flush dev wn0

modprobe netconsole netconsole=6665@192.0.2.9/wn0,6666@192.0.2.77/02:00:00:00:00:77
look netconsole-parameter
rmmod netconsole
modprobe netconsole
mount -t configfs config /sys/kernel/config
target=/sys/kernel/config/netconsole/log
mkdir $target
for setting in dev_name=wn0 local_ip=192.0.2.9 remote_ip=192.0.2.77 enabled=1; do
	echo "${setting#*=}" >"$target/${setting%=*}"
done
look netconsole-target
rmdir $target
rmmod netconsole

ip netns add a
ip link add vx type vxlan id 5 dev wn0 dstport 4789 group 239.1.1.1
ip link set vx netns a
look vxlan
ip -n a link delete vx
ip netns delete a

for way in open leader-exits thread-table socket in-flight; do
	hide_macvlan
	start $way /run/netns/a
	ip netns delete a
	look "namespace-$way"
	attempt "namespace-$way-reclaim" reclaim $F0
	stop
	has_no_macvlan
done
ip netns add a
ip link add link wn0 name mv type macvlan
ip link set mv netns a
start socket /run/netns/a
ip netns delete a
look namespace-with-id
stop
has_no_macvlan

add_rxe rxe0 wn0
for way in open leader-exits thread-table in-flight; do with "umad-$way" $way /dev/infiniband/umad0; done
add_rxe rxe1 eth1
with clock leader-exits "/dev/$(ls "$PCI/0000:00:08.1/ptp")"
ulimit -l unlimited
with srqs srqs rxe0

# An NVMe-oF target that listens everywhere, and has no client yet.
ip address add 192.0.2.1/24 dev wn0
modprobe nvmet_rdma
mkdir /sys/kernel/config/nvmet/{subsystems/disk,ports/1}
for setting in trtype=rdma adrfam=ipv4 traddr=0.0.0.0 trsvcid=4420; do
	echo "${setting#*=}" >"/sys/kernel/config/nvmet/ports/1/addr_${setting%=*}"
done
ln -s /sys/kernel/config/nvmet/subsystems/disk /sys/kernel/config/nvmet/ports/1/subsystems/
look nvme-target
