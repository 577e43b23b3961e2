# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# One machine with things to hide, captured in every way.

modprobe e1000e
load_weightnic
ip -batch - <<-'COMMANDS'
	link set lo up
	link set eth0 name enx525400123456
	link set enx525400123456 up
	address add 203.0.113.77/24 dev enx525400123456
	address add fd12:3456:789a::77/64 dev enx525400123456 nodad
	link set wn0 up
	link set wn1 up
	link add link wn1 name vlan0 type macvlan
	netns add secret-tenant
	link add link wn0 name inner0 netns secret-tenant type macvlan
COMMANDS
add_rxe ibx505400fffe123456 enx525400123456
wait_for file_is /sys/class/infiniband/ibx505400fffe123456/ports/1/state '4: ACTIVE'
echo secret-host >/proc/sys/kernel/hostname
cp /usr/bin/ibv_rc_pingpong /tmp/secret-job
stdbuf -oL /tmp/secret-job -d ibx505400fffe123456 -g 1 >/tmp/job.out &
wait_for grep -q 'local address' /tmp/job.out

record plain rdmacost snapshot plain.snapshot
record redacted rdmacost snapshot redacted.snapshot --redact

# sos itself takes minutes on an emulated CPU. These are its commands, saved under its names.
save() {
	local IFS=_
	mkdir -p "sos/sos_commands/$1"
	"${@:2}" >"sos/sos_commands/$1/${*:2}" 2>&1 || true
}
save kernel uname -a
save pci lspci -nnvv
save devices udevadm info --export-db
save infiniband ibv_devinfo -v
save infiniband ibstat
save infiniband ibstatus
save networking ip -d address
save networking ip route show table all
save networking ethtool -i wn0
save rdma rdma dev show -d
save rdma rdma link show -d
for kind in qp cq pd mr ctx; do
	save rdma rdma resource show $kind -d
done
