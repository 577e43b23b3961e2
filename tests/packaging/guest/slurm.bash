# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/lab/drivers.bash"

CARD=0000:01:00.0
CGROUPS=/sys/fs/cgroup

node_is() {
	[ "$(sinfo --noheader --format %t)" = "$1" ]
}

# start_slurmd CGROUP_VERSION
start_slurmd() {
	printf '%s\n' "CgroupPlugin=cgroup/$1" IgnoreSystemd=yes >/etc/slurm/cgroup.conf
	slurmd -D 2>>/w/slurmd.log &
	slurmd=$!
	wait_for scontrol show slurmd
	wait_for node_is idle
}

epilog_has_run() {
	[ -z "$(squeue --noheader)" ]
}

# job NAME COMMAND...: runs a job to the end of its epilog, and records the node's state and reason.
job() {
	as_nobody srun --chdir=/ "${@:2}"
	wait_for epilog_has_run
	record "$1" sinfo --noheader --format '%t %E'
}

# hold NAME: the same for a job that registers memory, with a look at it meanwhile.
hold() {
	local id pid
	rm -f /tmp/held /tmp/task
	# shellcheck disable=SC2016 # for the job's shell
	job "$1" sh -c 'echo $SLURM_JOB_ID $$ >/tmp/task; "$@" >/tmp/held || true' sh \
		"$RDMACOST_BUILD/tests/drivers/hold-verbs" "$(rdma_of $CARD)" 0 9 &
	wait_for test -s /tmp/held
	read -r id pid </tmp/task
	read -r pid _ <"/proc/$pid/task/$pid/children" || true
	echo "$id $pid" >"$1.job"
	cat "/proc/$pid/cgroup" >"$1.cgroup"
	record "$1-who" rdmacost who --json
	record "$1-metrics" rdmacost --format prometheus
	kill "$pid"
	wait $!
}

# limit_of_job NAME: of one that is submitted from a shell with 1 MiB of memlock.
limit_of_job() {
	record "$1" as_nobody prlimit --memlock=$((1 << 20)) srun --chdir=/ rdmacost why --json
	wait_for epilog_has_run
}

hostname node
ip link set lo up
# getaddrinfo() wants an address that is not 127.0.0.1.
ip address add 192.0.2.1/32 dev lo
echo '192.0.2.1 node' >>/etc/hosts
load_mlx5
chmod 666 /dev/infiniband/uverbs*
ulimit -l unlimited

/boot/busybox syslogd -O /tmp/syslog
mkdir -p /etc/slurm /etc/default /var/spool/slurmd
echo "rdmacost=$RDMACOST_BUILD/rdmacost" >/etc/default/rdmacost-epilog
install "$RDMACOST_BUILD/packaging/slurm-epilog" /etc/slurm/
cat >/etc/slurm/slurm.conf <<-CONF
	ClusterName=test
	SlurmctldHost=node
	AuthType=auth/none
	CredType=cred/none
	ProctrackType=proctrack/cgroup
	Epilog=/etc/slurm/slurm-epilog
	MailProg=/bin/true
	MessageTimeout=60
	FirstJobId=4101
	StateSaveLocation=/var/spool
	NodeName=node
	PartitionName=all Nodes=node Default=YES
CONF
slurmctld -D 2>/w/slurmctld.log &

# In this order, since Slurm's v2 plugin refuses a host that has ever had v1.
mount -t cgroup2 cgroup $CGROUPS
mkdir $CGROUPS/system.slice
start_slurmd v2
hold v2
limit_of_job propagated
kill "$slurmd"
wait "$slurmd"
# The other half of that advice is slurmd's own limit, which it has from this shell.
grep -oE 'Propagate\w+=\w+' /w/propagated.out >>/etc/slurm/slurm.conf
scontrol reconfigure

mount -t tmpfs cgroups $CGROUPS
mkdir $CGROUPS/freezer
mount -t cgroup -o freezer cgroup $CGROUPS/freezer
start_slurmd v1
hold v1
job ranks --ntasks=2 --overcommit rdmacost ah --json --write /tmp/ah.%j.%h.%r -- true
cp /tmp/ah.* /w/
limit_of_job not-propagated
record clean-log grep rdmacost-epilog /tmp/syslog

# Firmware that keeps 8 GiB after its users have gone.
knob $CARD keep-pages=1 pages=2100000
WAIT_SECONDS=400 wait_for truth_is $CARD pages 2100000
job left true

scontrol update NodeName=node State=RESUME
wait_for node_is idle
as_nobody srun --chdir=/ sh -c 'touch /tmp/started; until [ -e /tmp/drained ]; do sleep 0.2; done' &
wait_for test -e /tmp/started
scontrol update NodeName=node State=DRAIN Reason='a fan is loud'
touch /tmp/drained
wait $!
wait_for epilog_has_run
record drained-before sinfo --noheader --format '%t %E'
record log grep -o 'rdmacost-epilog.*' /tmp/syslog
