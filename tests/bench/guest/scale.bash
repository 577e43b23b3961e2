# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/bench/guest/common.bash"

add_devices 8
record idle rdma res
record full rdmacost bench mr --procs 500 --count 500 --runs 1 --json
record after rdma res

[ -x "$RDMACOST_BUILD/src/bench/programs/rdmacost-bench-mpi" ] || exit 0

# Two hosts: network namespaces with names of their own, joined by a cable. mpirun starts its
# daemon on the second through this stand-in for ssh.
modprobe veth
ip netns add left
ip netns add right
ip link add cable netns left type veth peer name cable netns right
ip -n left -batch - <<<$'link set lo up\nlink set cable up\naddress add 192.0.2.1/24 dev cable'
ip -n right -batch - <<<$'link set lo up\nlink set cable up\naddress add 192.0.2.2/24 dev cable'
cat >/tmp/enter <<'SCRIPT'
#!/bin/bash
[ "$1" = 192.0.2.1 ] && name=left || name=right
exec nsenter --net=/run/netns/$name unshare --uts sh -c "echo $name >/proc/sys/kernel/hostname; ${*:2}"
SCRIPT
chmod +x /tmp/enter

rank=("$RDMACOST_BUILD/rdmacost" bench mr --mpi --count 20 --json)
record mpi with_fault delay rxe3 timeout 300 /tmp/enter 192.0.2.1 mpirun.openmpi --allow-run-as-root \
	--mca plm_rsh_agent /tmp/enter --mca pml ob1 --mca btl self,tcp --mca mpi_yield_when_idle 1 \
	--bind-to none --oversubscribe \
	-np 2 --host 192.0.2.1:2 "${rank[@]}" --device rxe0,rxe1 : \
	-np 2 --host 192.0.2.2:2 "${rank[@]}" --device rxe2,rxe3
record after-mpi rdma res
