# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/common.bash"

load_weightnic page_mib=2 slab_mib=0 vmalloc_mib=0 dma_mib=2
modprobe -a bonding veth
ip -batch - <<<$'link set lo up\nlink set wn0 up mtu 1400'
echo weightnic >$PCI/$F0/driver_override

for folder in /run/rdmacost /var/lib/rdmacost /etc/rdmacost; do
	name=${folder%/*}
	mkdir -p $folder
	mount -t tmpfs -o size=16k small $folder
	head -c 16384 /dev/zero >$folder/.filler
	attempt "full-${name##*/}" reclaim --persist $F0
	mount -o remount,ro $folder
	attempt "read-only-${name##*/}" reclaim --persist $F0
	umount $folder
done

# The first run waits inside the driver, with the lock held, and loses its terminal.
set_weightnic stall_remove=1
state >first.before
rdmacost reclaim --json --yes --rdma-only --timeout 300 $F0 >first.json 2>/dev/null &
first=$!
wait_for journal_says parking
kill -HUP $first
record second reclaim --rdma-only --timeout 0.5 $F1
follow third
attempt third rdmacost restore --json --all --timeout 300 &
wait_for grep -q waiting third.err
set_weightnic stall_remove=0
record first wait $first
wait

set_weightnic stall_remove=1
state >interrupted.before
rdmacost reclaim --json --yes --rdma-only --timeout 300 $F0 >interrupted.json 2>/dev/null &
wait_for test ! -e $PCI/$F0/weightnic.rdma.88/driver
kill -TERM $!
set_weightnic stall_remove=0
record interrupted wait $!
state >interrupted.after

# Through a pipe, which the stuck child must not keep open.
through_pipe() (
	set -o pipefail
	"$@" 2>&1 | cat
)
set_weightnic stall_remove=1
state >stuck.before
record stuck through_pipe rdmacost reclaim --yes --window 0.1 --timeout 2 $F0
record stuck-journal cat /run/rdmacost/journal
record stuck-report rdmacost --json
record stuck-restore rdmacost restore --json --all
set_weightnic stall_remove=0
wait_for flock -n /run/rdmacost/writer true
attempt unstuck rdmacost restore --json --all

# The run is killed, and its child is still in the driver.
set_weightnic stall_remove=1
state >abandoned.before
rdmacost reclaim --yes --rdma-only --timeout 300 $F0 >/dev/null 2>&1 &
wait_for test ! -e $PCI/$F0/weightnic.rdma.88/driver
kill -KILL $!
record abandoned-early rdmacost restore --json --all --timeout 0.5
set_weightnic stall_remove=0
record abandoned rdmacost restore --all
state >abandoned.after

# measure is killed between the RDMA part and the rest.
rdma dev set weight_0 name by-hand
set_weightnic stall_remove=1
rdmacost measure --yes --timeout 300 $F0 >/dev/null 2>&1 &
wait_for test ! -e $PCI/$F0/weightnic.rdma.88/driver
kill -KILL $!
set_weightnic stall_remove=0
mtu=$(</sys/class/net/wn0/mtu)
ip link set wn0 mtu 1300
record half-measured rdmacost restore --all
record half-measured-mtu cat /sys/class/net/wn0/mtu
ip link set wn0 mtu "$mtu"
record half-measured-name ls $PCI/$F0/infiniband
rdma dev set "$(<half-measured-name.out)" name weight_0 || true

attempt lost-journal reclaim $F1
echo garbage >/run/rdmacost/journal
record damaged-journal rdmacost restore --all
rm /run/rdmacost/journal
attempt orphan rdmacost restore --all

state >retried.before
reclaim $F0 >/dev/null 2>&1
set_weightnic fail_probes=2 fail_rdma_probes=2
record retried rdmacost restore --json $F0
state >retried.after
reclaim $F0 >/dev/null 2>&1
set_weightnic fail_probes=3
record probe-fails rdmacost restore --json $F0
attempt probe-works rdmacost restore --json $F0

ip -batch - <<-'COMMANDS'
	netns add peer
	link add near type veth peer name far netns peer
	address add 198.51.100.1/24 dev near
	address add 2001:db8::1/64 dev near nodad
	link set near up
	link set wn0 down
	link set wn0 name renamed
	link set renamed up
	route add 203.0.113.0/24 dev renamed
COMMANDS
ip -n peer -batch - <<-'COMMANDS'
	address add 198.51.100.2/24 dev far
	address add 2001:db8::2/64 dev far nodad
	link set far up
COMMANDS
attempt silent-before reclaim --rdma-only --ping 198.51.100.3 $F0
attempt answers reclaim --allow route --ping 198.51.100.2 --ping 2001:db8::2 $F0
attempt different rdmacost restore --json renamed

# This peer's address leaves with the first function, which is parked last.
ip address add 192.0.2.1/24 dev wn0
attempt falls-silent reclaim --allow address,route --ping 192.0.2.1 --persist $F0 $F1
record falls-silent-address ip -brief address show wn0
ip address flush dev wn0

# Only wn1 has a cable, and a route goes when its source address does.
ip -batch - <<-'COMMANDS'
	link add lag0 type bond miimon 100
	link set wn0 down
	link set wn0 master lag0
	link set wn1 master lag0
	link set lag0 up
	address add 192.0.2.9/32 dev wn1
	route add 203.0.113.0/24 dev lag0 src 192.0.2.9
COMMANDS
wait_for file_is /sys/class/net/lag0/carrier 1
add_rxe rxe0 lag0
wait_for file_is /sys/class/infiniband/rxe0/ports/1/state '4: ACTIVE'
waive_all_but none
attempt bond-lost reclaim "$OTHERS" --timeout 5 $F1
