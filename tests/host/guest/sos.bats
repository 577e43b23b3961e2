#!/usr/bin/env bats
# kernels: 6.12

load ../../helpers
load ../../lab/lab
load ../../lab/cache
load ../captures

PLUGINS=devices,host,infiniband,kernel,memory,networking,pci,process

# The sos of bookworm-backports as sos.tar, compiled, and without the plugins that it would load in vain.
pack_sos() {
	use_debian_12
	debian_mirrors | awk '$3 == "bookworm" && !found++ { print $1,
		"[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]", $2, "bookworm-backports main" }' \
		>sources.list
	private_apt_lists 'APT::Update::Error-Mode "any";'
	APT_CONFIG=$PWD/apt.conf unpack_packages sos
	mkdir sos
	mv usr/bin usr/lib/python3/dist-packages/sos sos
	find sos/sos/report/plugins -type f -regextype egrep ! -regex ".*/(__init__|${PLUGINS//,/|})[.]py" -delete
	/usr/bin/python3 -m compileall -q sos
	tar -cf sos.tar sos
	rm -rf sos usr etc lists cache
}

setup_file() {
	cached "$LAB_CACHE/sos-$PLUGINS" pack_sos
	mkdir -p "$RECORDS"
	cp "$LAB_CACHE/sos-$PLUGINS/sos.tar" "$RECORDS"
	echo $PLUGINS >"$RECORDS/plugins"
	mapfile -t cards < <(
		card 1 connectx pages=4096,total-vfs=1 pages=4096,total-vfs=1,link=1
		card 2 connectx pages=4096,total-vfs=1
	)
	boot -i intel sos.bash -- "${cards[@]}" -device secondary-vga,bus=slot2,addr=0.1
	[ -f "$RECORDS/plain.tar" ] || return 0

	# The cleaner reads only the report, and would take minutes in the guest.
	cd "$BATS_FILE_TMPDIR" || return
	mkdir cleaned
	tar -xf "$RECORDS/sos.tar"
	tar -xf "$RECORDS/plain.tar"
	cd sos || return
	/usr/bin/python3 bin/sos clean --batch --tmp-dir "$BATS_FILE_TMPDIR/cleaned" --config-file /dev/null \
		--no-update --map-file "$PWD/map" "$BATS_FILE_TMPDIR"/sosreport-*
}

setup() {
	recorded sos
	cd "$RECORDS" || return
	CLEANED=$BATS_FILE_TMPDIR/cleaned
}

# facts: each known value of a report on standard input, with its place. Prose is judged apart.
facts() {
	jq -r 'del(.totals, .findings, .not_read, .default_domain, .host.complete, (.functions[] | .use, .memory, .msix_entries)) |
		paths(type | IN("null", "array", "object") | not) as $path | "\($path | join(".")) \(getpath($path))"' | sort
}

# reasons: what a report on standard input holds against a function, or finds. Where the
# live report finds a function idle, a sosreport can only say that it looks unwired.
reasons() {
	jq -r '(.functions[] | .name + " " + (.use.evidence[] | select(.verdict != "unknown") | .text)),
		(.findings[] | "\(.function) \(.id)")' | sed s/looks-unwired/idle-function/ | sort
}

# within LIVE: no line of standard input is missing from that file.
within() {
	same "$(comm -23 - "$1")" ""
}

@test "each fact of the sosreport is the live report's" {
	run -0 rdmacost --from plain.tar --json
	facts <<<"$output" | within <(facts <live.out)
	reasons <<<"$output" | within <(reasons <live.out)
	json_is .not_read '[]'
	# The live report has the vectors in use instead.
	json_is '[.functions[].msix_entries] | unique' '[64]'

	# sos does not ask for the page pools, and GID indexes are read from sysfs alone.
	known='[.host | .name, .kernel, .arch, .page_size, .total_bytes] + [.functions[] |
		.pci, .type, .parent, .device_id, .driver, .in_tree, .firmware, .iommu_domain,
		(.netdevs[] | del(.ring_bytes)), (.rdma_devices[] | .name, .node_guid, (.ports[] | del(.netdev, .has_ipv4_gid, .ipv4_gid_index)))]'
	json_is "$known" "$(jq -c "$known" live.out)"
	for text in 'hold-verbs (pid ' ') has uverbs1 open' 'eth0 is up with no cable' 'in switchdev mode' \
		'eth3 in namespace secret-tenant' 'eth1 has address 203.0.113.77/24' acs-redirect looks-unwired; do
		contains "$output" "$text"
	done
	json_is '.findings[] | select(.id == "firmware-refusing-commands") |
		[.pci, (.text | test("CREATE_MKEY .*status 0x8, syndrome 0x1ab"))]' '["0000:01:00.1",true]'
}

@test "the sosreport gives the live units, groups, domains and GPU paths" {
	run -0 rdmacost iommu --from plain.tar --json
	json_is .default_domain DMA-FQ
	contains "$output" redirected
	alike='del(.default_domain, .units[].domains_used)'
	diff <(jq "$alike" live-iommu.out) <(jq "$alike" <<<"$output")
}

@test "the cleaner costs the addresses and GUIDs, and no verdict" {
	hides <(cat "$CLEANED"/*/sos_commands/networking/ip_*) 203.0.113.77 ff00::/8
	run -0 rdmacost --from "$CLEANED" --json
	json_is '[.not_read[].reason]' '["sos clean masked them"]'
	facts <<<"$output" | grep -v '^host.name ' | within <(facts <live.out)
	verdicts='[.functions[] | .pci, .rdma_devices[].ports, (.use | .rdma, .function, .evidence[].id)] + [.findings[].id]'
	json_is "$verdicts" "$(rdmacost --from plain.tar --json | jq -c "$verdicts")"
}

@test "a snapshot of the sosreport gives the same report, and can be redacted" {
	cd "$BATS_TEST_TMPDIR"
	rdmacost snapshot --from "$RECORDS/plain.tar" plain
	rdmacost snapshot --from "$RECORDS/plain.tar" --redact redacted
	same_report plain "$RECORDS/plain.tar"
	redaction_is_whole plain redacted
	hides redacted secret-host secret-tenant hold-verbs 203.0.113
}

@test "each paste, and a copy of the class, gives the live devices" {
	ports='[.functions[].rdma_devices[] | [.name, (.ports[] | .state)]] | sort'
	live=$(jq -c "$ports" live.out)
	for paste in rdma-link.out ibv_devinfo.out; do
		run -0 rdmacost --from $paste --json
		json_is "$ports" "$live"
	done
	# ibstat gives up at the device in switchdev mode.
	run -0 rdmacost --from ibstat.out --json
	json_is "$ports" "$(jq -c '.[:2]' <<<"$live")"
	run -0 rdmacost --from class.tar --json
	device='.functions[] | select(.pci == "0000:01:00.1") | [.firmware, (.rdma_devices[] | del(.objects))]'
	json_is "$device" "$(jq -c "$device" live.out)"

	functions='[.functions[] | .pci, .type, .parent, .driver]'
	run -0 rdmacost --from lspci.out --json
	json_is "$functions" "$(jq -c "$functions" live.out)"
	paths='[.functions[] | .group, .gpus]'
	run -0 rdmacost iommu --from lspci.out --json
	json_is "$paths" "$(jq -c "$paths" live-iommu.out)"
}
