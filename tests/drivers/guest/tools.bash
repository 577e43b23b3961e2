# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/lab/drivers.bash"
. "$SOURCE_DIR/tests/bench/guest/common.bash"

wired=0000:01:00.0 other=0000:01:00.1
driver=/sys/bus/pci/drivers/mlx5_core

# witnessed NAME COMMAND...: a record, between two copies of what the card knows.
witnessed() {
	truth $wired >"$1.before"
	record "$@"
	truth $wired >"$1.after"
}

# The card counts the netdev's sends too, so it must stay quiet.
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
load_mlx5
raise $wired 192.0.2.1/24
rdma_of $wired >device
device=$(<device)

# mlx5 makes some objects of its own at first use.
rdmacost bench mr --device "$device" --procs 1 --count 1 --runs 1 >/dev/null
for object in mr qp cq pd ah; do
	witnessed $object rdmacost bench $object --device "$device" --procs 2 --count 10 --runs 2 --json
done

# ALLOC_PD
knob $wired limit-opcode=$((0x800)) limit=$(($(truth $wired pd) + 5))
witnessed limited rdmacost bench pd --device "$device" --procs 1 --count 20 --runs 1 --json
knob $wired limit-opcode=0

witnessed dma rdmacost trace dma --device "$device" --callers --json --write /w/dma.json -- \
	rdmacost bench mr --device "$device" --procs 1 --count 5 --runs 1 --size 1200K,4M --json

echo 2 >"$PCI/$wired/sriov_numvfs"
vf=$(wait_for rdma_of 0000:01:00.3 >/dev/null && rdma_of 0000:01:00.3)
echo "$device $vf" >pf-and-vf
record slow-pf with_fault delay "$device" rdmacost bench mr --procs 4 --count 8 --runs 2 --json
record slow-vf with_fault delay "$vf" rdmacost bench mr --procs 4 --count 8
record pfs rdmacost bench pd --device $wired,$other --procs 2 --count 1 --runs 1
echo 0 >"$PCI/$wired/sriov_numvfs"

# These handles are to the port's link-local address.
echo 0 >"/proc/sys/net/ipv6/conf/$(netdev_of $wired)/accept_dad"
echo 0 >"/proc/sys/net/ipv6/conf/$(netdev_of $wired)/disable_ipv6"
# The kernel's own count of the handles that it made.
tracing=/sys/kernel/tracing
echo 'p:made mlx5_ib_create_ah' >$tracing/kprobe_events
echo 1 >$tracing/events/kprobes/enable
hold() {
	awk '{ print "made=" $2 }' $tracing/kprobe_profile >"$1.before"
	record "$1" rdmacost ah --json --write "/w/$1.json" --max-age 1000 "${@:2}" -- \
		"$RDMACOST_BUILD/tests/libah/hold" 50
	awk '{ print "made=" $2 }' $tracing/kprobe_profile >"$1.after"
}
hold counted
hold passed --share
hold shared --share-mlx5
echo 0 >$tracing/events/kprobes/enable

echo $other >$driver/unbind
knob $other pages=16384
record alloc rdmacost trace alloc --json --top 1000 --write /w/alloc.json -- \
	sh -c "echo $other >$driver/bind"
truth $other >alloc.after

has_samples() {
	[ "$(wc -l </tmp/watch)" -ge "$1" ]
}
truth $wired >watch.before
rdmacost watch --interval 0.2 >/tmp/watch &
wait_for has_samples 1
knob $wired pages=12288
wait_for truth_is $wired pages 12288
wait_for file_is /sys/kernel/debug/mlx5/$wired/pages/fw_pages_total 12288
# The next one may have been begun already.
wait_for has_samples $(($(wc -l </tmp/watch) + 2))
kill $!
record watch wait $!
truth $wired >watch.after
cp /tmp/watch watch.out

record cut-short rdmacost trace alloc --json --seconds 2 --linger 60 -- true

keep_growing() {
	local pages=16384
	while [ ! -e /tmp/enough ]; do
		knob $other pages=$((pages += 192))
		sleep 0.1
	done
}
export -f knob keep_growing
export PCI other
# A round must never take as long as --linger. On a busy host it can take 0.4 s.
record restless rdmacost trace alloc --linger 2 -- bash -c 'keep_growing &'
: >/tmp/enough
