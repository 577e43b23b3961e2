# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/holders.bash"

is_writing() {
	grep -q pipe_write "/proc/$1/wchan"
}

children_of() {
	echo "$(<"/proc/$1/task/$1/children")"
}

# Whether a child of that process is reading the descriptors of the first user.
is_searching() {
	local child fd
	for child in $(children_of "$1"); do
		for fd in "/proc/$child/fd/"*; do
			[[ ! $fd -ef /proc/${users[0]}/task/${users[0]}/fd && ! $fd -ef /proc/${users[0]}/fd ]] || return 0
		done
	done
	return 1
}

# The run has all its looks before it, but for the walks of the last one.
is_in_last_search() {
	journal_says parking && is_searching "$1"
}

signal_children() {
	# shellcheck disable=SC2046 # a list of numbers
	kill "-$1" $(children_of "$2")
}

# stop_last_search RUN: stops the child that makes it. The search is shorter than a poll of
# wait_for, so this takes the one CPU, and the run gets on only in the short sleeps.
stop_last_search() (
	chrt --fifo --pid 1 $BASHPID
	until is_in_last_search "$1" 2>/dev/null; do
		kill -0 "$1"
		sleep 0.02
	done
	signal_children STOP "$1"
)

# amid_parking FUNCTION IP_COMMAND...: in the background. The phase is too short to poll for, so the
# driver holds the unbind until the commands are done.
amid_parking() {
	set_weightnic stall_remove=1
	(
		wait_for grep -q "$1.*phase=parking" /run/rdmacost/journal
		printf '%s\n' "${@:2}" | ip -batch -
		set_weightnic stall_remove=0
	) &
}

busybox() { /boot/busybox "$@"; }
busybox syslogd -O /tmp/log
add_rxe rxe0 wn0

# Its standard error stalls at "parking", and the function becomes busy meanwhile.
mkfifo /tmp/errors
exec {errors}<>/tmp/errors
state >stalled.before
rdmacost reclaim --json --yes --window 1 $F0 >stalled.out 2>/tmp/errors &
run=$!
read -r _ <&"$errors"
# Filling the pipe can take longer than the window.
kill -STOP $run
dd if=/dev/zero of=/tmp/errors bs=1 count=65536 oflag=nonblock 2>/dev/null || true
kill -CONT $run
wait_for is_writing $run
ip address add 192.0.2.1/24 dev wn0
cat <&"$errors" >/dev/null &
record stalled-status wait $run
kill $!
state >stalled.after
ip address flush dev wn0

# A bare run, and a job that starts while its last search of /proc is under way. The job's own
# process has been passed by then, as the first user's number is the higher.
mkfifo /tmp/go
(read -r _ </tmp/go && exec "$USE_NIC" context rxe0 >/tmp/job) &
job=$!
start descriptors 10000
state >late-job.before
rdmacost reclaim --json --yes --window 0.1 >late-job.out 2>/dev/null &
run=$!
stop_last_search $run
echo >/tmp/go
wait_for test -s /tmp/job
signal_children CONT $run
record late-job-status wait $run
state >late-job.after
kill $job
stop
rdma link delete rxe0

# The last container on a bridge exits, and a route on another link is withdrawn.
modprobe -a bridge veth
ip -batch - <<-'COMMANDS'
	link add docker0 type bridge
	link add v0 type veth peer v1
	link set v0 master docker0 up
	link set v1 up
	link set docker0 up
	link set wn1 up
	address add 198.51.100.1/24 dev wn1
	route add 203.0.113.0/24 dev wn1
COMMANDS
wait_for file_is /sys/class/net/docker0/carrier 1
amid_parking $F0 'link delete v0' 'route delete 203.0.113.0/24'
record unrelated reclaim --timeout 5 $F0
wait $!

# The same under --rdma-only, for a route on its own netdev and a guest's macvtap.
modprobe macvtap
ip -batch - <<<$'route add 203.0.113.0/24 dev wn1\nlink add link wn1 name tap0 up type macvtap'
amid_parking $F1 'link delete tap0' 'route delete 203.0.113.0/24'
record unrelated-rdma reclaim --timeout 5 --rdma-only $F1
wait $!
rdmacost restore $F1 >/dev/null 2>&1

# Parking a netdev with an address makes other links' routes count, but not a container's.
ip -batch - <<<$'link add v0 up type veth peer v1\nlink set v1 up\nroute add 203.0.113.0/24 dev v0'
amid_parking $F1 'link delete v0'
record unrelated-routed reclaim --timeout 5 --allow address,route,carrier,port-active $F1
wait $!
rdmacost restore $F1 >/dev/null 2>&1

attempt dry-run rdmacost restore --all --dry-run
record dry-run-json as_nobody rdmacost restore --json --dry-run wn0
rm /run/rdmacost/journal
record orphan rdmacost restore --json $F0
ip link set wn0 up

: >/tmp/log
cp "$RDMACOST_BUILD/rdmacost" /tmp/
ip address add 192.0.2.1/24 dev wn0
SUDO_USER=$'operator\n' record own-peer /tmp/rdmacost reclaim --json --yes --window 0.1 --persist \
	--allow address,route,tc --ping 198.51.100.1 $F0
record unit cat /etc/systemd/system/rdmacost-reclaim.service
rdmacost restore --all >/dev/null 2>&1
wait_for grep -q removed /tmp/log
record log cat /tmp/log

# A waiver that someone has commented out.
mkdir -p /etc/rdmacost
cat >/etc/rdmacost/parked <<END
rdmacost-parked version=1
function pci=$F1 action=function driver=weightnic vendor=0x1b36 device=0x0005 mac=02:00:00:00:00:02 link_wait_ms=100 # allow=carrier,port-active,address,route
END
attempt commented rdmacost reclaim --json --boot --window 0.1
rm /etc/rdmacost/parked

# Two RDMA auxiliary devices on one function.
set_weightnic second_aux=1
echo $F0 >"$PCI/$F0/driver/unbind"
echo $F0 >/sys/bus/pci/drivers_probe
record two-before ls "$PCI/$F0/infiniband"
record two reclaim --rdma-only $F0
record two-parked ls "$PCI/$F0/infiniband"
record two-restore rdmacost restore --all
record two-after ls "$PCI/$F0/infiniband"

# watch, while each read of a port's state hangs.
count_children() {
	children_of "$1" | wc -w
}
has_samples() {
	(($(wc -l </tmp/samples) >= $1))
}
rdmacost watch --interval 0.1 >/tmp/samples 2>/dev/null &
watcher=$!
wait_for has_samples 1
set_weightnic stall_read=1
wait_for has_samples $(($(wc -l </tmp/samples) + 12))
record hung-children count_children $watcher
set_weightnic stall_read=0
wait_for has_samples $(($(wc -l </tmp/samples) + 5))
record recovered-children count_children $watcher
kill $watcher

add_rxe rxe0 wn1
ulimit -l unlimited
record bench bash -c 'rdmacost bench pd --device rxe0 --procs 2 --count 20 --runs 2 --json --write /tmp/bench.json <&- >&-'
record bench-result cat /tmp/bench.json
