# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/holders.bash"

AUX=weightnic.rdma.89 STORED=(/run/rdmacost/journal /etc/rdmacost/parked)
declare -A stored

# As `state`, with the address too.
whole_state() {
	local line
	state
	while read -r line; do echo "${line%% *}"; done </proc/net/if_inet6
}

# The state that the first reclaims left, in milliseconds where they take seconds.
park_again() {
	local file
	for file in "${STORED[@]}"; do echo "${stored[$file]}" >"$file"; done
	echo rdmacost-parked >"$PCI/$F0/driver_override"
	echo $F0 >"$PCI/$F0/driver/unbind"
	echo $AUX >"$PCI/$F1/$AUX/driver/unbind"
}

# hindered NAME COMMAND...: that, and then a restore that nothing hinders.
hindered() {
	park_again
	record "$@"
	whole_state >"$1.between"
	record "$1-again" rdmacost restore --all
	whole_state >"$1.after"
}

ip link set wn0 mtu 1400
ip address add 2001:db8::1/64 dev wn0 nodad
whole_state >start
reclaim --persist --allow address,route $F0 >/dev/null 2>&1
reclaim --rdma-only $F1 >/dev/null 2>&1
for file in "${STORED[@]}"; do stored[$file]=$(<"$file"); done
rdmacost restore --all >/dev/null 2>&1

hindered closed bash -c 'rdmacost restore --all <&- >&- 2>&-'
hindered few-descriptors bash -c 'ulimit -n 5; rdmacost restore --all'
mkdir /tmp/cgroup
mount -t cgroup2 cgroup /tmp/cgroup
echo +pids >/tmp/cgroup/cgroup.subtree_control
mkdir /tmp/cgroup/lone
echo 1 >/tmp/cgroup/lone/pids.max
# shellcheck disable=SC2016 # for the inner shell
hindered no-fork bash -c 'echo $$ >/tmp/cgroup/lone/cgroup.procs; exec rdmacost restore --all'

mount -t tmpfs -o size=16k small /run/rdmacost
park_again
head -c 16384 /dev/zero >/run/rdmacost/filler 2>/dev/null || true
record full rdmacost restore --json $F1
rm /run/rdmacost/filler
rdmacost restore --all >/dev/null 2>&1
umount /run/rdmacost

# A line for each call: its place, its number, the two statuses, and whether the start is back.
start=$(<start)
for ((place = 1; ; place++)); do
	first=0 second=0 back=back
	park_again
	"$RDMACOST_BUILD/tests/reclaim/fail-call" $place rdmacost restore --all >/dev/null 2>&1 3>/tmp/call || first=$?
	whole_state >/tmp/now
	# The state takes in the journal, so one that is back leaves a second run nothing to do.
	if [ "$(</tmp/now)" != "$start" ]; then
		[[ $first != 0 || $(grep -vx /run/rdmacost/journal /tmp/now) == "$start" ]] || back=false-success
		rdmacost restore --all >/dev/null 2>&1 || second=$?
		whole_state >/tmp/now
		[ "$(</tmp/now)" = "$start" ] || back=lost
	fi
	read -r call </tmp/call || break
	echo "$place $call $first $second $back"
	[ $back != lost ] || break
done >/tmp/sweep
record sweep cat /tmp/sweep
