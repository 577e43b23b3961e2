# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck source=../../lab/drivers.bash
. "$SOURCE_DIR/tests/lab/drivers.bash"
CARD=0000:01:00.0
ALLOC_PD=0x800
export LOAD=$RDMACOST_BUILD/tests/trace/verbs-load

# watch NAME OPTION...: starts a trace with no command, and leaves its pid in $tracer.
watch() {
	rdmacost trace verbs "${@:2}" >"/tmp/$1" 2>"/tmp/$1.err" &
	tracer=$!
	wait_for grep -q 'until Ctrl-C' "/tmp/$1.err"
}

# finish NAME
finish() {
	record "$1" wait $tracer
	cp "/tmp/$1" "/w/$1.out"
}

# asleep PID COUNT: so many of its threads cannot be woken.
asleep() {
	[ "$(cat "/proc/$1"/task/*/stat | grep -c ') D ')" = "$2" ]
}

# rdma_ucm is not loaded yet: the job's first use of it does that.
setup_rxe
record cm-loaded test -d /sys/module/rdma_ucm
# shellcheck disable=SC2016
record job rdmacost trace verbs --json --write /w/job.json -- sh -ec '
	$LOAD rxe0 register 50 >/w/register.ns & echo $! >/w/register.pid
	wait
	$LOAD rxe0 absent 64 </dev/null >/w/absent.ns
	rping -s -a 192.0.2.1 -C 3 &
	until rdma resource show cm_id | grep -q LISTEN; do sleep 0.1; done
	rping -c -a 192.0.2.1 -C 3
	wait
	exit 7'

load_mlx5
wait_for_key_caches
mlx5=$(rdma_of $CARD)
statistics=/sys/kernel/debug/mlx5/$CARD/commands

# The process is older than the trace. Another one, which must not be seen, runs meanwhile.
mkfifo /tmp/go
"$LOAD" "$mlx5" threads 64 <>/tmp/go >/w/threads.ns 2>/tmp/threads.err &
threads=$!
wait_for grep -q ready /tmp/threads.err
watch stall --pid $threads --json
"$LOAD" rxe0 query 3 >/dev/null
cat $statistics/ALLOC_PD/{n,average} >/w/debugfs.before
knob $CARD stall-opcode=$ALLOC_PD
echo >/tmp/go
wait_for asleep $threads 64
sleep 1
cat $statistics/slots_inuse >/w/slots
knob $CARD stall-opcode=0
wait $threads
finish stall
cat $statistics/ALLOC_PD/{n,average} >/w/debugfs.after

# The same with firmware at its usual speed.
"$LOAD" "$mlx5" threads 64 <>/tmp/go >/dev/null 2>/tmp/calm.ready &
threads=$!
wait_for grep -q ready /tmp/calm.ready
watch calm --pid $threads --json
echo >/tmp/go
finish calm

# Four threads more than a return probe can follow.
"$LOAD" "$mlx5" threads 4100 <>/tmp/go >/dev/null 2>/tmp/crowd.ready &
threads=$!
wait_for grep -q ready /tmp/crowd.ready
watch crowd --pid $threads --json
knob $CARD stall-opcode=$ALLOC_PD
echo >/tmp/go
wait_for asleep $threads 4100
knob $CARD stall-opcode=0
wait $threads
finish crowd

mount -t cgroup2 none /sys/fs/cgroup
mkdir -p /sys/fs/cgroup/job/step
in_job() {
	(echo 0 >/sys/fs/cgroup/job/step/cgroup.procs && exec "$@")
}
watch cgroup --cgroup /job --events --json
in_job "$LOAD" "$mlx5" register 3
in_job "$LOAD" "$mlx5" post 300
"$LOAD" rxe0 register 5
kill -INT $tracer
finish cgroup

# Firmware refuses one call, and still holds another when the trace ends.
cp "$LOAD" $'/tmp/odd\e[1mname'
watch host -v --events --histogram reg_mr
$'/tmp/odd\e[1mname' rxe0 register 4
knob $CARD fail-opcode=$ALLOC_PD
record refused "$LOAD" "$mlx5" query 1
knob $CARD fail-opcode=0 stall-opcode=$ALLOC_PD
"$LOAD" "$mlx5" query 1 &
wait_for truth_is $CARD stalled 1
kill -TERM $tracer
finish host
knob $CARD stall-opcode=0
wait

# A daemon that leaves its parent, in a pid namespace of its own.
# shellcheck disable=SC2016
record daemon rdmacost trace verbs --json --write /w/daemon.json -- sh -c '
	(sh -c "sleep 0.5; exec unshare --pid --fork $LOAD rxe0 query 7" &) | cat'
# shellcheck disable=SC2016
record implicit rdmacost trace verbs --json --write /w/implicit.json -- sh -c '
	"$0" "$1" 4 1 implicit | { read -r pid; kill "$pid"; }' "$RDMACOST_BUILD/tests/who/hold-regions" "$mlx5"
record quiet rdmacost trace verbs --seconds 0.1
record nobody as_nobody rdmacost trace verbs --seconds 1
# shellcheck disable=SC2016
record pipe bash -c 'rdmacost trace verbs --events -- timeout 20 $LOAD rxe0 query 20000 2>&1 >/dev/null | head -n 1
	echo "${PIPESTATUS[0]}"'
record probes cat /sys/kernel/tracing/kprobe_events
