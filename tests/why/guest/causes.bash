# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck source=causes-common.bash
. "$SOURCE_DIR/tests/why/guest/causes-common.bash"

# record_attached NAME
record_attached() {
	record "$1" sh -c 'cat /sys/kernel/tracing/kprobe_events; bpftool link list'
}

# watch_job NAME: watches $job in the background, and leaves the tracer's pid in $tracer.
watch_job() {
	follow "$1"
	# A background command of a script would ignore SIGINT.
	record "$1" env --default-signal=INT rdmacost why --json --pid $job --seconds 0 &
	wait_for grep -q watching "/w/$1.err"
	tracer=$(pgrep -ox rdmacost)
}

# follow_fix CAUSE: runs the command in the fix that rxe0's failure of that kind got.
follow_fix() {
	local pid
	pid=$(awk -v cause="$1" '$1 == "rxe0" && $2 == cause { print $3 }' /w/causes.out)
	obey_quoted "fix-$1" causes-json ".failures[] | select(.pid == $pid) | .fix"
}

# retry CAUSE [VALUE]
retry() {
	# shellcheck disable=SC2016
	record "retry-$1" bash -ec '. "$0"; become_cause rxe0 "$@"' \
		"$SOURCE_DIR/tests/why/guest/causes-common.bash" "$@"
}

modprobe -a e1000e rdma_ucm
load_mlx5
prepare_causes
watch_function causes provoke_all pin-device
ip address add 203.0.113.1/24 dev eth1
ip link set eth1 up
watch_function healthy healthy_programs
[[ $(uname -r) != 6.1.* ]] || watch_function busy interrupted_verbs
record table prlimit --memlock=$((8 << 20)) rdmacost why --user 65534 -- "$PROVOKE" memlock mlx5
record provider rdmacost why --json --write /w/provider.json -- sh -c "$PROVOKE max-qp-wr mlx5; exit 3"

record window rdmacost why --seconds 1 -- sleep 4

record unbound rdmacost why -- rping -s -a 203.0.113.1

# The job is older than the watch. A stranger fails meanwhile.
mkfifo /tmp/go
sh -c 'read -r _; "$0" pin-unmapped rxe0; echo done >/tmp/done; exec sleep 600' "$PROVOKE" <>/tmp/go &
job=$!
watch_job interrupted
record_attached while-watching
"$PROVOKE" gid-empty rxe0
echo >/tmp/go
wait_for test -s /tmp/done
kill -INT "$tracer"
wait $!
record_attached after-interrupt

echo 'p:neighbour/kept do_sys_openat2' >>/sys/kernel/tracing/kprobe_events
watch_job killed
kill -KILL "$tracer"
wait $!
record_attached after-kill
record next rdmacost why --json --pid $job --seconds 1
record_attached after-next
kill $job

cp /w/causes.json /w/causes-json.out
for cause in memory-cgroup cgroup-objects cgroup-handles map-count-fork; do
	follow_fix $cause
	retry $cause
done
follow_fix no-neighbour
retry pin-read-only 0
retry pin-file 0
retry pin-short-file 2
retry gid-empty 1
retry gid-family 1
retry max-cqe 32767
retry kernel-memory 100
record_complaints
