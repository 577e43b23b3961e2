#!/usr/bin/env bats
# Only what was meant gets written, and only where it was meant to.

load ../helpers

FUNCTION='function pci=0000:01:00.0 action=function driver=mlx5_core vendor=0x15b3 device=0x1021'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

emit() {
	rdmacost reclaim --emit image --rdma-only --driver "${1:-irdma}"
}

# parked LINE...
parked() {
	mkdir -p image/etc/rdmacost
	printf '%s\n' "$@" >image/etc/rdmacost/parked
}

@test "an absolute link in an image leads into the image" {
	mkdir -p outside "image/etc" "image$PWD/outside"
	ln -s "$PWD/outside" image/etc/modprobe.d
	ln -s "../../../../../../../..$PWD/outside" image/etc/udev
	run -0 rdmacost reclaim --emit image --blacklist --driver irdma
	run -0 emit
	same "$(ls outside)" ''
	same "$(ls "image$PWD/outside")" $'rdmacost-irdma.conf\nrules.d'
}

@test "a link in place of one of the files is replaced, and its target is neither read nor written" {
	mkdir -p image/etc/{systemd/system,rdmacost}
	echo precious >outside
	ln -s "$PWD/outside" image/etc/systemd/system/rdmacost-reclaim.service
	ln -s "$PWD/outside" image/etc/rdmacost/parked
	run -0 emit
	same "$(<outside)" precious
	same "$(find image -type l)" ''
}

@test "a link that leads nowhere in the image is an error that names the folder" {
	mkdir -p outside image/etc
	ln -s "$PWD/outside" image/etc/modprobe.d
	run -1 rdmacost reclaim --emit image --blacklist --driver irdma
	contains "$output" 'cannot make /etc/modprobe.d in the image'
	same "$(ls outside)" ''
}

@test "no Ethernet driver is blacklisted, listed or not" {
	local name
	for name in bnge be2net enic vmxnet3 irmda; do
		run -2 rdmacost reclaim --emit image --blacklist --driver $name
		contains "$output" 'it may be an Ethernet driver'
	done
	[ ! -e image ]
	for name in mlx5 bnxt mlx4_core qede cxgb4 hns3 mana ionic ocrdma; do
		rdmacost reclaim --emit image --blacklist --driver $name
	done
	same "$(sed -n 's/^blacklist //p' image/etc/modprobe.d/* | paste -sd ' ')" \
		'bnxt_re hns_roce_hw_v2 ionic_rdma iw_cxgb4 mana_ib mlx4_ib mlx5_ib ocrdma qedr'
}

@test "a rule for a driver that nobody knows is warned of" {
	run -0 emit irmda
	contains "$output" "Warning: 'irmda' is not a driver"
	run -0 emit irdma
	lacks "$output" Warning
}

@test "the parked list keeps its comments, and a waiver in one stays a comment" {
	local text=('# ours' 'rdmacost-parked version=1' '# rail 0 is unwired' "$FUNCTION # allow=carrier"
		'# no RDMA here' 'all action=rdma-only driver=irdma #1' '# the end')
	parked "${text[@]}"
	run -0 emit
	same "$(<image/etc/rdmacost/parked)" "$(printf '%s\n' "${text[@]}")"
}

@test "a slip in the parked list is an error that names it, and the list stays" {
	local line message
	while IFS='|' read -r line message; do
		parked 'rdmacost-parked version=1' "$line"
		run -2 emit
		contains "$output" "line 2: $message"
		same "$(tail -n 1 image/etc/rdmacost/parked)" "$line"
	done <<-CASES
		$FUNCTION mac = 02:00:00:00:00:02|'mac' is not of the form key=value
		$FUNCTION mak=02:00:00:00:00:02|'function' takes no mak=
		$FUNCTION mac=|mac= is empty
		$FUNCTION allow=address allow=route|allow= is empty or given twice
		$FUNCTION allow=address, route|'route' is not of the form
		all action=function driver=mlx5_core pci=0000:03:00.0|'all' takes no pci=
	CASES
}

@test "/dev/stdout and /dev/stderr stand for the stream, and the log behind it stays" {
	# Links like those in /dev: were this to break, root would replace the machine's own.
	ln -s /proc/self/fd/1 stdout
	ln -s /proc/self/fd/2 stderr
	{
		echo before
		rdmacost --example spark -n -o function --write stdout rocep1s0f0
		rdmacost --example spark -n -o function --write stderr rocep1s0f1
		rdmacost --example spark -n -o function --write /dev/fd/1 roceP2p1s0f0
		echo after
	} >log 2>&1
	same "$(paste -sd ' ' log)" 'before 0000:01:00.0 0000:01:00.1 0002:01:00.0 after'
	rdmacost snapshot --example spark stdout >>log
	same "$(sed -n '1p;6p' log)" $'before\nrdmacost-snapshot 1'
}

@test "with standard error closed, no message lands in the result" {
	rdmacost --example spark --json >a.json
	rdmacost diff --json --write d.json a.json a.json missing 2>&- || true
	json_is .kind diff d.json
}

@test "with standard output closed, a report and a dry run still fail" {
	run -1 bash -c 'rdmacost reclaim --example spark --dry-run >&-'
	contains "$output" 'cannot write the result'
	run -1 bash -c 'rdmacost --example spark >&-'
	contains "$output" 'cannot write the result'
}

@test "a file that is replaced keeps its owner" {
	[ "$(id -u)" = 0 ] || skip "only root can give a file away"
	install -m 640 -o 65534 -g 65534 /dev/null metrics
	rdmacost --example spark --format prometheus --write metrics
	same "$(stat -c '%u:%g %a' metrics)" '65534:65534 640'
	[ -s metrics ]
}

@test "a run that is terminated leaves no temporary file" {
	local pid input status=0
	mkdir out
	mkfifo dump
	exec {input}<>dump
	rdmacost pages --write out/result dump 3>&- &
	pid=$!
	for _ in {1..600}; do
		[ -z "$(ls out)" ] || break
		sleep 0.1
	done
	[ -n "$(ls out)" ]
	kill -TERM $pid
	wait $pid || status=$?
	exec {input}>&-
	same "$status $(ls out)" '143 '
}

@test "a log with grep's colours reads like the plain one" {
	local log=$SOURCE_DIR/tests/iommu/samples/dmesg.txt word
	for word in dmar cap; do
		same "$(grep --color=always -i -e $word -e '$' "$log" | rdmacost iommu --json --log -)" "$(rdmacost iommu --json --log "$log")"
	done
}
