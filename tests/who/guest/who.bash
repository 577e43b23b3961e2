# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck source=../../drivers/guest/common.bash
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

A=0000:01:00.0 B=0000:02:00.0
CGROUPS=/sys/fs/cgroup
ulimit -l unlimited

# hold CGROUP ARGUMENT...: runs hold-regions there, and keeps the holder's pid in CGROUP's last name.
hold() {
	mkdir -p "$CGROUPS/$1"
	(
		echo $BASHPID >"$CGROUPS/$1/cgroup.procs"
		exec ${AS:-} "$RDMACOST_BUILD/tests/who/hold-regions" "${@:2}" >/tmp/pid
	) &
	wait_for test -s /tmp/pid
	mv /tmp/pid "/w/${1##*/}.pid"
}

is_idle() {
	! rdma resource show ctx | grep -q ctxn
}

end_all() {
	local file
	for file in "$CGROUPS"/*/cgroup.kill; do echo 1 >"$file"; done
	wait
	wait_for is_idle
}

count_queries() {
	truth $A op_50b >"/w/$1.queries"
}

[ -e $CGROUPS/cgroup.controllers ] || mount -t cgroup2 none $CGROUPS
echo +memory +rdma >$CGROUPS/cgroup.subtree_control
echo 4 >/proc/sys/vm/nr_hugepages
modprobe e1000e # first, to be eth0
load_mlx5
a=$(rdma_of $A) b=$(rdma_of $B)
echo "$a $b" >/w/devices
chmod a+rw /dev/infiniband/uverbs*
record idle rdmacost who --json

hold thrice.service "$a" 65536 3 threads
hold cards.service "$a,$b" 16384 1 living
hold unmapped.service "$a" 8192 1 unmapped
hold huge.service "$a" 12288 1 huge
AS='setpriv --reuid=65534 --regid=65534 --clear-groups' hold own.service "$b" 1024 2
hold orphan.service "$a" 32768 1 orphan
hold zombie.service "$a" 2048 1 zombie
for by in process cgroup user device; do record "by-$by" rdmacost who --by $by --json; done
record table rdmacost who --by cgroup
record one-card rdmacost who --by cgroup --json "$(netdev_of $B)"
record unprivileged as_nobody rdmacost who --json
record without-bpf setpriv --bounding-set=-bpf,-sys_admin,-perfmon rdmacost who --json
count_queries before
record metrics rdmacost --format prometheus
count_queries after
record anyway rdmacost who --list-qps --json
count_queries listed
record report rdmacost
record snapshot rdmacost snapshot -
record replayed rdmacost who --by cgroup --json --from snapshot.out
record redacted rdmacost snapshot --redact -
record watch rdmacost watch --by cgroup --count 2 --interval 0.1 --json
end_all

hold daemon.service "$a" 4096 1 daemon
hold hugetlb.service "$b" 8192 2 hugetlb
record daemon rdmacost who --json
record hugetlb rdmacost who --by cgroup --json
end_all

hold lone.service "$a" 4096 1 orphan
record lone-without-bpf setpriv --bounding-set=-bpf,-sys_admin,-perfmon rdmacost who --json
end_all

hold paged.service "$a" 16384 2 paged
hold implicit.service "$a" 4 1 implicit
[ ! -e /dev/udmabuf ] || hold dma-buf.service "$a" 8192 1 dma-buf
record unpinned rdmacost who --by cgroup --json
record unpinned-table rdmacost who
record unpinned-metrics rdmacost --format prometheus
end_all

# As the RDMA CNI plugin gives a device to a pod. The newest kernel lets two have one name.
rdma system set netns exclusive
ip netns add pod
rdma dev set "$b" netns pod
moved=$b
if [ "$LAB_KERNEL" = newest ]; then
	ip netns exec pod rdma dev set "$b" name "$a"
	moved=$a
fi
echo "$moved@$B" >/w/moved
record pod-idle rdmacost who --json
hold node.service "$a" 2048 1 threads
AS="ip netns exec pod prlimit --memlock=$((26 << 20)) setpriv --reuid=65534" \
	hold pod.service "$moved" 8192 3 threads
record pod rdmacost who --json --list-qps
modprobe ib_umad
umad=("$PCI/$B"/infiniband_mad/umad*)
# shellcheck disable=SC2016 # for the inner shell
ip netns exec pod sh -c 'exec sleep inf <"$0"' "/dev/infiniband/${umad[0]##*/}" &
wait_for file_is /proc/$!/comm sleep
echo $! >$CGROUPS/pod.service/cgroup.procs
# Each limit is now what the job has. Where names repeat, the kernel's lines have an index.
grep hca_handle=1 $CGROUPS/pod.service/rdma.current | sed 's/ hca_handle=1//' >$CGROUPS/pod.service/rdma.max
record pod-by-job rdmacost who --by job --json
record pod-by-device rdmacost who --by device --json
record pod-selected rdmacost who --json "$moved@$B"
record pod-unprivileged as_nobody rdmacost who --json
record pod-metrics rdmacost --format prometheus
record pod-report rdmacost --json
record pod-why rdmacost why --json
record pod-redacted rdmacost snapshot --redact -
obey_finding pod-raise pod-report rdma-cgroup-near-limit
record pod-raised rdmacost --json
end_all
echo $B >/sys/bus/pci/drivers/mlx5_core/unbind

setup_rxe
# Stopped early: at its end it calibrates a clock, which may fail on an emulated CPU.
write_bw=(ib_write_bw -d rxe0 -s 65536 -x 1 -t 1 --noPeak -n 5000000)
"${write_bw[@]}" >/dev/null &
server=$!
wait_for sh -c 'ss -ltn | grep -q :18515'
"${write_bw[@]}" 192.0.2.1 >/dev/null &
client=$!
wait_for sh -c 'rdma resource show mr dev rxe0 | grep -c ib_write_bw | grep -qx 2'
kill -STOP $client
record perftest rdmacost who rxe0 --json
record perftest-rdma rdma -j resource show mr dev rxe0
kill -KILL $server $client
wait
wait_for is_idle

if [ "$LAB_KERNEL" = newest ]; then
	hold soft.service rxe0 16384 1 paged
	record soft-paged rdmacost who --json
	end_all

	# A software device is on no PCI function, so only netlink tells two of one name apart.
	ip link set eth1 up
	add_rxe rxe1 eth1
	rdma dev set rxe1 netns pod
	ip netns exec pod rdma dev set rxe1 name rxe0
	hold outside.service rxe0 1024 1 threads
	AS='ip netns exec pod' hold inside.service rxe0 2048 1 threads
	record soft-pod rdmacost who --json
	record soft-pod-report rdmacost --json
	record soft-pod-redacted rdmacost snapshot --redact -
	end_all
fi

[ "$LAB_KERNEL" = 6.12 ] || exit 0
hold many.service rxe0 4 100000
hold late.service rxe0 1024 1
record many rdmacost who --json
record many-table rdmacost who
