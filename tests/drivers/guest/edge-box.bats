#!/usr/bin/env bats
# kernels: 6.1 newest
# Four cabled ports of the real i40e, with irdma on each. The second has smaller tables.

load checks

setup_file() {
	mapfile -t cards < <(edge_box_cards)
	boot -c 2 -r 1280 edge-box.bash -- "${cards[@]}"
}

same_links() {
	recorded "$1"
	contains "$output" 'UP 10.0.3.1/24'
	diff "$RECORDS/links.out" "$RECORDS/$1.out"
}

# tables_are NAME FIRST: the first function has so many bytes, and the others have given theirs up.
# Linux 7.3's irdma never frees an X722's timer table, which at the second's size is one segment.
tables_are() {
	recorded "$1"
	[[ $LAB_KERNEL == newest && $output == "$2 $((2 * MIB)) 0 0" ]] || same "$output" "$2 0 0 0"
}

# holds_no_tables FUNCTION: by the report in $output.
holds_no_tables() {
	json_is "$(at "$1") | .memory | [.bytes, .rdma_bytes, .method, .source]" \
		'[0,0,"driver-tables","no tables are held: irdma has no device here"]'
}

@test "the tables equal the card's to the byte, and are a lower bound of what comes back" {
	recorded report
	valid_json report "$RECORDS/report.out"
	echo "# tables: $(<"$RECORDS/tables.out")" >&3
	json_is '[.functions[].memory.bytes] | join(" ")' "$(<"$RECORDS/tables.out")"
	json_is '[.functions[].memory | [.method, .lower_bound, .bytes > 0]] | unique' '[["driver-tables",true,true]]'
	like_example edge-box
	recorded reclaim
	echo "# freed: $(jq -c '[.steps[].freed_bytes]' <<<"$output")" >&3
	json_is '[.steps[] | .freed_bytes > .predicted_low_bytes and .predicted_low_bytes > 0] | all' true
}

@test "--rdma-only frees the tables, and keeps each link and address" {
	done_are reclaim 0000:01:00.{0..3}
	tables_are tables-parked 0
	same_links links-parked
}

@test "afterwards the report says that no tables are held" {
	recorded parked
	holds_no_tables "$A0"
	json_is .totals.unknown_functions 0
	recorded parked-text
	contains "$output" 'No RDMA tables are held for 4 functions.'
}

@test "a restore whose open fails exits 1, keeps its entry, and succeeds on a retry" {
	recorded failed 1
	json_is '.steps[0].result' failed
	contains "$output" 'opened no RDMA device'
	recorded failed-journal
	contains "$output" "pci=$A0"
	recorded failed-report
	json_is '.functions[0].parked' rdma-only
	holds_no_tables "$A0"
	done_are retried "$A0"
	printed retried-tables "$(cut -d' ' -f1 "$RECORDS/tables.out")"
}

@test "a restore with too little free memory is refused, and a smaller one is not" {
	recorded no-room 3
	valid_json restore "$RECORDS/no-room.out"
	guards_are 0000:01:00.2 no-room
	tables_are no-room-tables "$(cut -d' ' -f1 "$RECORDS/tables.out")"
	done_are room-for-less "$A1"
}

@test "the waiver that the refusal names restores all the same" {
	recorded overstated 3
	contains "$output" '--allow no-room'
	done_are waived 0000:01:00.{2,3}
	same_links links-restored
}

@test "measure does not take a failed open for success either" {
	recorded measure 5
	json_is '.functions[0].result' failed
	done_are after-measure "$A1"
}

@test "irdma bound with no device gets no estimate, and no word of namespaces" {
	recorded unopened
	json_is '.functions[0].memory | [.method, .low_bytes, (.reason | test("has failed to"))]' '["unknown",null,true]'
	recorded unopened-plan 3
	contains "$output" 'has registered no RDMA device'
	lacks "$output" namespace
}

@test "the advised unload frees the tables and leaves Ethernet up" {
	obeyed unload 'rmmod irdma'
	tables_are tables-unloaded 0
	same_links links-unloaded
	recorded unloaded
	holds_no_tables "$A1"
}

@test "the kernel has no complaint" {
	nothing_complained
}
