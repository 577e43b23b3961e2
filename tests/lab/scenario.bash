# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Loaded before every scenario, in the guest. A command that fails outside `record` ends the run.

set -eEu
trap 'echo "${BASH_SOURCE[0]:-scenario}:$LINENO: failed: $BASH_COMMAND" >&2' ERR

# record NAME COMMAND...: keeps its output in NAME.out and NAME.err, and its status in NAME.status.
record() {
	local record_status=0
	"${@:2}" >"/w/$1.out" 2>"/w/$1.err" || record_status=$?
	[ ! -L "/w/$1.err" ] || cp --remove-destination "/tmp/$1.err" "/w/$1.err"
	echo "$record_status" >"/w/$1.status"
}

# follow NAME: lets NAME.err be polled while it is recorded, by keeping it in memory until then.
# 9p caches a file's size, so a reader there can miss what another process appends.
follow() {
	: >"/tmp/$1.err"
	ln -s "/tmp/$1.err" "/w/$1.err"
}

# wait_for COMMAND...: repeats it until it succeeds, for at most $WAIT_SECONDS (120).
wait_for() {
	local deadline=$((SECONDS + ${WAIT_SECONDS:-120}))
	until "$@" >/dev/null 2>&1; do
		if ((SECONDS > deadline)); then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.1
	done
}

# file_is FILE TEXT: its first line is TEXT.
file_is() {
	local line
	read -r line <"$1" && [ "$line" = "$2" ]
}

as_nobody() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# load_weightnic [PARAMETER=VALUE...]
load_weightnic() {
	modprobe ib_core
	insmod /modules/weightnic.ko "$@"
}

# set_weightnic PARAMETER=VALUE...: weights apply from the next probe on.
set_weightnic() {
	local setting
	for setting; do
		echo "${setting#*=}" >"/sys/module/weightnic/parameters/${setting%%=*}"
	done
}

# add_rxe NAME NETDEV
add_rxe() {
	# Older kernels need that hash, and do not load it themselves.
	[ -d /sys/module/rdma_rxe ] || modprobe -qa crc32_generic rdma_rxe || modprobe rdma_rxe
	rdma link add "$1" type rxe netdev "$2"
}

# An ACTIVE rxe0 on eth0 (0000:00:08.0), which has 192.0.2.1/24.
setup_rxe() {
	modprobe e1000e
	ip -batch - <<-'COMMANDS'
		link set lo up
		link set eth0 up
		address add 192.0.2.1/24 dev eth0
	COMMANDS
	add_rxe rxe0 eth0
	wait_for file_is /sys/class/infiniband/rxe0/ports/1/state '4: ACTIVE'
}

# setup_nvme_of [ADDRESS]: a target and a connected controller, both on an rxe device's address.
setup_nvme_of() {
	local address=${1:-192.0.2.1} name=nqn.2024-01.test.lab:disk
	local target=/sys/kernel/config/nvmet
	modprobe -a nvmet_rdma nvme_rdma
	[ -d $target ] || mount -t configfs config /sys/kernel/config
	mkdir $target/subsystems/$name $target/ports/1
	echo 1 >$target/subsystems/$name/attr_allow_any_host
	echo rdma >$target/ports/1/addr_trtype
	echo ipv4 >$target/ports/1/addr_adrfam
	echo "$address" >$target/ports/1/addr_traddr
	echo 4420 >$target/ports/1/addr_trsvcid
	ln -s $target/subsystems/$name $target/ports/1/subsystems/
	echo "transport=rdma,traddr=$address,trsvcid=4420,nqn=$name,nr_io_queues=1,queue_size=16" \
		>/dev/nvme-fabrics
}

# start_systemd: when the scenario ends, systemd takes over as init, starts udev, and runs the
# scenario again with $UNDER_SYSTEMD set. All that would only cost time is masked.
start_systemd() {
	local units=/run/systemd/system file
	mount -t tmpfs -o mode=755 run /run
	mkdir -p $units/systemd-udev-trigger.service.d /run/udev/rules.d /run/systemd/system-generators
	echo 0123456789abcdef0123456789abcdef >/etc/machine-id
	ln -s ../usr/lib/os-release /etc/os-release
	mask() { printf '%s\n' "${@:2}" | sed 's|.*/||' | while read -r file; do : >"$1/$file"; done; }
	mask $units /usr/lib/systemd/system/{sysinit,sockets,timers,local-fs}.target.wants/*
	mask /run/udev/rules.d /usr/lib/udev/rules.d/*
	mask /run/systemd/system-generators /usr/lib/systemd/system-generators/*
	rm -f $units/systemd-{udevd*,udev-trigger.service,journald*} /run/udev/rules.d/*-net-*
	cat >$units/systemd-udev-trigger.service.d/fewer.conf <<-'UNIT'
		[Service]
		ExecStart=
		ExecStart=udevadm trigger --action=add -s pci -s auxiliary -s infiniband -s net
	UNIT
	printf '[Unit]\nWants=scenario.service\nAllowIsolate=yes\n' >$units/default.target
	cat >$units/scenario.service <<-'UNIT'
		[Service]
		Environment=UNDER_SYSTEMD=1
		ExecStart=/init
	UNIT
	: >/boot/start-systemd
}
