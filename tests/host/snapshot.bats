#!/usr/bin/env bats

load ../helpers
load ../report/tree
load captures

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# A machine with each kind of secret, in each place where the report meets it.
secretive_machine() {
	two_ports tree
	sed -i s/node1/secret-host/ tree/queries/system
	process 42 secret-job 65000 67108864

	pci 0000:02:00.0 mlx5_core
	rdma 0000:02:00.0 ibx0c42a10300c0ffee ACTIVE InfiniBand
	put "$DEVICE/infiniband/ibx0c42a10300c0ffee/node_guid" 0c42:a103:00c0:ffee
	put "$DEVICE/vpd" 'SN MT2048SECRET VA MLX:SMDL=SW_MNG'

	pci 0000:03:00.0 ice 0x8086 0x159b
	netdev 0000:03:00.0 enxb49691c0ffee carrier
	put "$DEVICE/net/enxb49691c0ffee/addr_assign_type" 0
	put "$DEVICE/net/enxb49691c0ffee/address" b4:96:91:c0:ff:ee
	link "$DEVICE/net/enxb49691c0ffee/upper_enxb49691c0.7" sys/devices/virtual/net/enxb49691c0.7
	address "$INDEX" fd12:3456::77/64 default
	answer net "link namespace=secret-tenant name=eth9 index=2 lower=$INDEX lower_is_here=1"
	rdma 0000:03:00.0 irdma0 ACTIVE
	objects irdma0 "${IDLE_PORT[@]}"
	answer rdma 'device name=irdma0 node_guid=b696:91ff:fec0:ffee' \
		'port device=irdma0 port=1 state=ACTIVE netdev=enxb49691c0ffee'

	put proc/mounts '/dev/mapper/secret-root / ext4 rw 0 0
secret-filer:/vol /mnt/secret nfs4 rw,proto=rdma,addr=203.0.113.9 0 0
203.0.113.10@o2ib:/secretfs /secret lustre rw 0 0'
	put proc/cmdline 'root=/dev/mapper/secret-root ip=203.0.113.77 iommu=pt'
}

@test "a snapshot gives the report of its source, and so does a snapshot of that" {
	secretive_machine
	rdmacost snapshot --from tree first
	rdmacost snapshot --from first second
	same_report first tree
	cmp first second
	diff <(rdmacost --from first -v) <(rdmacost --from tree -v)
}

@test "redaction hides names, addresses and serials, and changes no judgement" {
	secrets=(secret-host secret-job secret-tenant secret-filer /mnt/secret secretfs MT2048SECRET
		203.0.113 fd12:3456 b49691c0 b4:96:91 b696:91ff 0c42a103 0c42:a103)
	secretive_machine
	rdmacost snapshot --from tree plain
	rdmacost snapshot --from tree --redact redacted
	shows plain "${secrets[@]}"
	hides redacted "${secrets[@]}" secret c0ffee
	redaction_is_whole plain redacted
	rdmacost --from redacted --json >report.json
	shows report.json 'NVSwitch' 'the nfs4 mount /mount-1' 'process-1 (pid 42)' 'in namespace netns-1'
}

@test "a masked name is still the name of its address, everywhere" {
	secretive_machine
	rdmacost snapshot --from tree --redact redacted
	mac=$(sed -n 's,^file .*/net/enx.*/address ,,p' redacted)
	run -0 rdmacost --from redacted --json "enx${mac//:/}"
	json_is '.functions[] | [.pci, .rdma_devices[0].ports[0].netdev]' "[\"0000:03:00.0\",\"enx${mac//:/}\"]"
}

@test "the examples survive redaction" {
	for example in spark edge-box; do
		rdmacost snapshot --example $example plain
		rdmacost snapshot --example $example --redact redacted
		redaction_is_whole plain redacted
	done
}

@test "only a redacted snapshot is readable by others" {
	umask 022
	rdmacost snapshot --example spark plain
	rdmacost snapshot --example spark --redact redacted
	same "$(stat -c %a plain redacted | xargs)" '600 644'
}

@test "with - the snapshot alone goes to standard output" {
	rdmacost snapshot --example spark - --json >saved 2>summary.json
	rdmacost snapshot --example spark --redact redacted --json >redacted.json
	valid_json snapshot summary.json redacted.json
	json_is '[.file, .redacted, .functions, .bytes]' "[\"-\",false,4,$(stat -c %s saved)]" summary.json
	run -0 rdmacost --from - <saved
	contains "$output" '570.5 MiB'
}

@test "a failure leaves the old file as it was" {
	echo old >saved
	run -2 rdmacost snapshot --from missing saved
	run -2 rdmacost snapshot --example spark saved --write saved
	same "$(<saved)" old
	run -2 rdmacost snapshot --example spark
	run -1 rdmacost snapshot --example spark no/such/folder
	contains "$output" no/such/folder
}

@test "a snapshot reads the same however it was saved or sent" {
	original=$SAMPLES/version-1.snapshot
	mkdir sent
	sed 's/$/\r/' "$original" >sent/crlf
	head -c -1 "$original" >sent/unended
	iconv -t UTF-16 sent/crlf >sent/utf-16
	{ echo '$ rdmacost snapshot -' && echo '```' && cat "$original" && echo '```'; } >sent/pasted
	sed 's/^/> /' "$original" >sent/quoted
	cp "$original" 'rdmacost-snapshot 1'
	gzip -9 -c 'rdmacost-snapshot 1' >sent/gzip
	xz <"$original" >sent/xz
	tar -czf sent/tar 'rdmacost-snapshot 1'
	zip -q sent/attached.zip 'rdmacost-snapshot 1'
	for variant in sent/*; do
		same_report "$variant" "$original"
	done
}

@test "a snapshot of version 1 still opens" {
	run -0 rdmacost --from "$SAMPLES/version-1.snapshot" --json
	json_is '[.host.page_size, .host.complete, .host.name]' '[4096,true,"host-1"]'
	json_is '[.functions[] | [.pci, .driver, .use.rdma, .use.function]]' \
		'[["0000:00:08.0","e1000e","busy","busy"],["0000:00:0b.0","weightnic","idle","busy"],["0000:00:0b.1","weightnic","idle","busy"]]'
	contains "$output" 'wn0 carries inner0 in namespace netns-1'
}

@test "a parked function stays parked under redaction, and its stored addresses are hidden" {
	two_ports tree
	rm tree/sys/devices/pci0000:01/0000:01:00.0/driver
	entry='function pci=0000:01:00.0 action=function driver=mlx5_core vendor=0x15b3 device=0x1021'
	entry+=' mac=0c:42:a1:c0:ff:ee guid=0c42:a103:00c0:ffee'
	put etc/rdmacost/parked "rdmacost-parked version=1
# secret remark
$entry"
	put run/rdmacost/journal "rdmacost-journal version=1
$entry phase=parked rdma=ibx0c42a10300c0ffee
netdev name=enx0c42a1c0ffee mac=0c:42:a1:c0:ff:ee mtu=1500 up=1 routes=0 addresses=203.0.113.5/24 static=203.0.113.5/24"
	tar -czf tree.tgz tree
	rdmacost snapshot --from tree.tgz plain
	rdmacost snapshot --from tree.tgz --redact redacted
	hides redacted secret c0ffee c0:ff 203.0.113
	redaction_is_whole plain redacted
	run -0 rdmacost --from redacted --json
	json_is '[.functions[0].parked, .not_read]' '["function",[]]'
}

@test "IOMMU registers and ACS survive redaction, and a bridge's serial number does not" {
	machine tree
	bridge=sys/devices/pci0000:00/0000:00:01.0
	unit=sys/devices/virtual/iommu/dmar0
	pci 0000:01:00.0 mlx5_core
	pci 0000:02:00.0 nvidia 0x10de
	put "$DEVICE/class" 0x030200
	put $bridge/class 0x060400
	link sys/bus/pci/devices/0000:00:01.0 $bridge
	for address in 0000:01:00.0 0000:02:00.0; do
		mv "tree/sys/devices/pci${address%:*}/$address" tree/$bridge
		link "sys/bus/pci/devices/$address" "$bridge/$address"
	done
	link $bridge/0000:01:00.0/driver sys/bus/pci/drivers/mlx5_core
	link $bridge/0000:01:00.0/iommu $unit
	link $bridge/0000:01:00.0/iommu_group sys/kernel/iommu_groups/7
	link sys/kernel/iommu_groups/7/devices/0000:01:00.0 $bridge/0000:01:00.0
	put sys/kernel/iommu_groups/7/type DMA-FQ
	link sys/class/iommu/dmar0 $unit
	put $unit/intel-iommu/cap d2078c106f0466
	put $unit/intel-iommu/ecap f020de
	# A serial number at 0x100, then ACS at 0x10c with request redirect on.
	truncate -s 256 tree/$bridge/config
	printf '\x03\x00\xc1\x10SERIALNO\x0d\x00\x01\x00\x1f\x00\x04\x00' >>tree/$bridge/config
	truncate -s 4096 tree/$bridge/config

	rdmacost snapshot --from tree plain
	rdmacost snapshot --from tree --redact redacted
	shows plain SERIALNO
	hides redacted SERIALNO
	redaction_is_whole plain redacted
	rdmacost iommu --from redacted --json >iommu.json
	shows iommu.json redirected d2078c106f0466 DMA-FQ
	diff iommu.json <(rdmacost iommu --from tree --json)
}
