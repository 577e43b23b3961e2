# shellcheck source=../../drivers/guest/common.bash
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

HOLD=$RDMACOST_BUILD/tests/drivers/hold-verbs
CGROUPS=/sys/fs/cgroup
CREATE_QP=0x500

# unit_with LIMIT NAME: restarts a job under systemd, and records its headroom.
unit_with() {
	printf '[Unit]\nDefaultDependencies=no\n[Service]\nType=exec\nExecStart=/usr/bin/setpriv --reuid=65534 sleep 600\nLimitMEMLOCK=%s\n' \
		"$1" >/run/systemd/system/job.service
	systemctl daemon-reload
	systemctl restart job.service
	wait_for file_is "/proc/$(systemctl show -P MainPID job.service)/comm" sleep
	record "$2" rdmacost why --json --pid "$(systemctl show -P MainPID job.service)"
}

if [ -n "${UNDER_SYSTEMD:-}" ]; then
	unit_with 64K unit
	unit_with infinity unit-raised
	exit
fi

# hold CGROUP QPS MIB: starts a job of nobody's with 8 MiB of memlock, and leaves its pid in $job.
hold() {
	: >/tmp/held
	(
		echo $BASHPID >"$1/cgroup.procs"
		exec prlimit --memlock=$((8 << 20)) setpriv --reuid=65534 --regid=65534 --clear-groups \
			"$HOLD" "$device" "$2" "$3" >/tmp/held
	) &
	job=$!
	wait_for test -s /tmp/held
}

end_job() {
	kill $job
	wait $job || true
}

load_mlx5
raise "$A1" 192.0.2.1/24
device=$(rdma_of "$A1")
chmod 666 /dev/infiniband/uverbs*

mount -t tmpfs none $CGROUPS
mkdir $CGROUPS/rdma
mount -t cgroup -o rdma none $CGROUPS/rdma
mkdir $CGROUPS/rdma/old
echo "$device hca_handle=1" >$CGROUPS/rdma/old/rdma.max
hold $CGROUPS/rdma/old 0 0
record version-1 rdmacost why --json --pid $job
end_job
rmdir $CGROUPS/rdma/old
# A hierarchy that still has a dying cgroup outlives its mount.
wait_for grep -qE '^rdma\s+[0-9]+\s+1\s' /proc/cgroups
umount $CGROUPS/rdma $CGROUPS

mount -t cgroup2 none $CGROUPS
wait_for grep -q rdma $CGROUPS/cgroup.controllers
mkdir -p $CGROUPS/job/step
echo '+rdma +memory' | tee $CGROUPS/{,job/}cgroup.subtree_control >/dev/null
echo $((12 << 20)) >$CGROUPS/job/memory.max
hold $CGROUPS/job/step 3 5
# Each limit is now just what the job has, and it is about to double its memory.
sed -n "s/^$device hca_handle=1 /$device /p" $CGROUPS/job/rdma.current >$CGROUPS/job/rdma.max
# shellcheck disable=SC2016
record refused sh -c 'echo $$ >"$0/cgroup.procs"; exec "$@"' $CGROUPS/job/step "$HOLD" "$device" 0 0
echo $(($(<$CGROUPS/job/memory.current) + (1 << 20))) >$CGROUPS/job/memory.max
record truth sh -c "grep -vc vsyscall /proc/$job/maps; awk '/VmPin/ { print \$2 * 1024 }' /proc/$job/status"
record objects sed -n "s/^$device .*hca_object=\([0-9]*\).*/\1/p" $CGROUPS/job/rdma.current
record max-qp sh -c "ibv_devinfo -v -d $device | sed -n 's/^\s*max_qp:\s*//p'"
record own as_nobody rdmacost why --json --pid $job
record others setpriv --reuid=1234 rdmacost why --json --pid $job
record report rdmacost --json
record all rdmacost why --json
record table rdmacost why
rdmacost snapshot --redact /w/redacted.snapshot >/dev/null
obey_finding raise-memlock report memlock-low
obey_finding raise-objects report rdma-cgroup-near-limit
obey raise-memory all '.limits[] | select(.name == "memory-cgroup") | .command'
kill -USR1 $job
wait_for grep -q 10 /tmp/held
record raised rdmacost --json
end_job

# Neighbours that differ in their access stay apart.
perl -e 'syscall(9, 0, 4096, $_ % 2, 0x22, -1, 0) for 1 .. 900; open(F, "<", $ARGV[0]); $| = 1; print "ready\n"; sleep' \
	/dev/infiniband/uverbs0 >/tmp/mapped &
job=$!
wait_for test -s /tmp/mapped
echo 1000 >/proc/sys/vm/max_map_count
record mappings rdmacost --json
obey_finding raise-mappings mappings map-count-near-limit
record mappings-raised rdmacost --json
end_job

knob "$A1" limit-opcode=$CREATE_QP
record over-limit "$HOLD" "$device" 1 0
knob "$A1" limit-opcode=0
record firmware rdmacost why --json
record firmware-unprivileged as_nobody rdmacost why
cat /w/{refused,over-limit}.err >/w/job.log

# The command that decides each candidate, on a process that ends by itself.
printf '%s\n' 'ibv_reg_mr: '{'Cannot allocate memory','Bad address','Resource temporarily unavailable'} \
	'ibv_modify_qp: Connection timed out' | rdmacost why --json --log - |
	jq -r '[.failures[].checks[].command] | unique[]' >/w/checks
number=0
while read -r check; do
	sleep 4 &
	check=${check//PID/$!}
	record "check-$((++number))" sh -ec "${check//PEER/192.0.2.77}" </dev/null
done </w/checks

record user rdmacost why --user 65534 -- sh -c 'id -u; id -G; grep CapEff /proc/self/status'
mount -t tmpfs none /sys/kernel/btf
record untraced prlimit --memlock=$((1 << 20)) rdmacost why --json --write /w/untraced.json --user 65534 -- "$HOLD" "$device" 0 2
umount /sys/kernel/btf

rmdir $CGROUPS/job/step $CGROUPS/job
umount $CGROUPS
start_systemd
