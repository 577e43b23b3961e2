# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/bench/guest/common.bash"

record no-device rdmacost bench mr
add_devices 3
record wrong-name rdmacost bench mr --device rxe9
record idle rdma res
for object in mr ah qp cq pd; do
	record $object rdmacost bench $object --procs 3 --count 20 --runs 2 --json
done
record by-netdev rdmacost bench pd --device d1 --procs 1 --count 1 --runs 1 --json
record max-ah rdmacost bench ah --device rxe0 --procs 2 --count 20000
record memlock as_nobody prlimit --memlock=65536 rdmacost bench mr --count 17 --yes
record memlock-fits as_nobody prlimit --memlock=65536 \
	rdmacost bench mr --count 16 --procs 1 --runs 1 --yes --json

record no-huge-pages rdmacost bench mr --pages huge
echo 8 >/proc/sys/vm/nr_hugepages
record sweep env RDMAV_HUGEPAGES_SAFE=1 rdmacost bench mr --device rxe0 --procs 1 --count 3 --runs 1 \
	--size 64K,2M --pages small,huge --touch yes,no --json

record delay with_fault delay rxe1 rdmacost bench mr --procs 3 --count 20 --json
record die with_fault die rxe2 rdmacost bench mr --procs 6 --count 20

with_fault hang rxe0 setsid rdmacost bench mr --device rxe0 --procs 2 --write /w/never.json 2>/tmp/hang.err &
wait_for test -s /tmp/fault
record busy rdmacost bench pd --device rxe0
record busy-yes rdmacost bench pd --device rxe0 --procs 1 --count 1 --runs 1 --yes
record beside-busy rdmacost bench pd --device rxe1 --procs 1 --count 1 --runs 1
record during rdma res
wait_for grep -q 'so far' /tmp/hang.err
kill -INT -- "-$(pgrep -ox rdmacost)"
record interrupted wait $!
cp /tmp/hang.err /w
record processes pgrep rdmacost
record after rdma res

member() {
	"$RDMACOST_BUILD/tests/bench/btf-member" "$@"
}
record btf-unloaded member mlx4_core/mlx4_mfunc_master_ctx/next_slave
modprobe mlx4_core
record btf member mlx4_core/mlx4_mfunc_master_ctx/{next_slave,next} mlx4_core/absent/next_slave

modprobe e1000e
add_rxe rxe3 eth0
record by-address rdmacost bench pd --device 0000:00:08.0 --procs 1 --count 1 --runs 1 --json
cat /sys/bus/pci/devices/0000:00:08.0/iommu_group/type >domain
