# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Sets up each cause of tests/trace/provoke.c, in the guest.
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

CARD=0000:01:00.0
CGROUPS=/sys/fs/cgroup
PROVOKE=$RDMACOST_BUILD/tests/trace/provoke
LOAD=$RDMACOST_BUILD/tests/trace/verbs-load
ALLOC_PD=0x800

# The limits are on the parent of a job's cgroup, as a scheduler would set them.
limit_job() {
	mkdir -p "$CGROUPS/$1/step"
	echo '+rdma +memory' >"$CGROUPS/$1/cgroup.subtree_control"
	echo "$3" >"$CGROUPS/$1/$2"
}

# With the drivers loaded. Nobody answers at .77 of either network.
prepare_causes() {
	local device
	setup_rxe
	raise $CARD 198.51.100.1/24
	rdma dev set "$(rdma_of $CARD)" name mlx5
	knob $CARD limit-opcode=$ALLOC_PD limit=50
	chmod 666 /dev/infiniband/*
	mknod /dev/nvidia0 c 1 5 # /dev/zero
	ulimit -l unlimited
	echo 500 >/proc/sys/vm/max_map_count
	mount -t cgroup2 none $CGROUPS
	echo '+rdma +memory' >$CGROUPS/cgroup.subtree_control
	limit_job memory memory.max 32M
	for device in rxe0 mlx5; do
		limit_job "objects-$device" rdma.max "$device hca_object=10"
		limit_job "handles-$device" rdma.max "$device hca_handle=2"
	done
}

join_job() {
	echo $BASHPID >"$CGROUPS/$1/step/cgroup.procs"
}

# become_cause DEVICE CAUSE [VALUE]: replaces this shell.
become_cause() {
	local run=("$PROVOKE" "$2" "$1" "${@:3}")
	local nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	case $2 in
	memlock | memlock-queue) ulimit -Sl 8192 && exec "${nobody[@]}" "${run[@]}" ;;
	memlock-zero) ulimit -l 0 && exec "${nobody[@]}" "${run[@]}" ;;
	privileged) ulimit -l 8192 && exec "$PROVOKE" memlock "$1" ;;
	memory-cgroup) join_job memory && echo -1000 >/proc/self/oom_score_adj ;;
	killed) join_job memory && exec "$PROVOKE" memory-cgroup "$1" ;;
	cgroup-*) join_job "${2#cgroup-}-$1" ;;
	map-count-fork | map-count-thread) export RDMAV_FORK_SAFE=1 ;;
	no-listener) exec rping -c -a 192.0.2.1 -p 7000 ;;
	no-peer) exec rping -c -a 192.0.2.77 ;;
	esac
	BAR=$PCI/0000:00:0b.0/resource0 GPU=/dev/nvidia0 exec "${run[@]}"
}

# provoke DEVICE CAUSE...: a line for each, with the device, the cause, the pid, the status and
# what it printed.
provoke() {
	local cause pid status said
	for cause in "${@:2}"; do
		status=0
		become_cause "$1" "$cause" >/tmp/said 2>&1 &
		pid=$!
		wait $pid 2>/dev/null || status=$?
		read -r said </tmp/said || true
		echo "$1 $cause $pid $status $said"
	done
}

# provoke_all [CAUSE...]: those that both devices have, these on both too, and each one's own.
provoke_all() {
	local both=(memlock memlock-zero memory-cgroup cgroup-{objects,handles} map-count-fork
		pin-{unmapped,read-only,mixed,no-access,gpu,file,short-file} gid-{empty,empty-qp,family}
		no-{grh,route,neighbour} max-qp-wr bad-access "$@")
	provoke rxe0 "${both[@]}" max-{ah,cqe} kernel-memory map-count-{queue,thread} inline-size killed privileged \
		no-{listener,peer}
	provoke mlx5 "${both[@]}" max-cqe memlock-queue firmware
}

# watch_function NAME FUNCTION [ARGUMENT...]: runs one of this file under `why`.
watch_function() {
	# shellcheck disable=SC2016
	record "$1" rdmacost why --json --write "/w/$1.json" -- \
		bash -ec '. "$0"; "$@"' "${BASH_SOURCE[0]}" "${@:2}"
}

is_listening() {
	rdma resource show cm_id | grep -q LISTEN
}

# Soft-RoCE's tasklet looks up a GID for each retry. This prints the probes that missed a call.
interrupted_verbs() {
	for _ in {1..30}; do
		"$LOAD" rxe0 retried 5000 >/dev/null
		! grep -v ' 0$' /sys/kernel/tracing/kprobe_profile || break
	done
}

healthy_programs() {
	rping -s -a 192.0.2.1 -C 3 &
	until is_listening; do sleep 0.1; done
	rping -c -a 192.0.2.1 -C 3 -v
	wait $!
	# Its status is not heeded: it fails at random to calibrate an emulated clock, after the run.
	ib_write_bw -F -d rxe0 -x 1 -s 4096 -n 10 &
	until ss -ltn | grep -q :18515; do sleep 0.1; done
	ib_write_bw -F -d rxe0 -x 1 -s 4096 -n 10 192.0.2.1 || true
	wait
	ibv_devinfo -v >/dev/null
	fi_info --provider verbs | grep -c "domain: rxe0$"
	"$LOAD" mlx5 register 1
	"$LOAD" mlx5 post 1
}
