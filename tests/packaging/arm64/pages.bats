#!/usr/bin/env bats
# arm64 with 16 KiB pages. Taking a page for 4096 bytes would put a figure off by a factor of four.

load ../../helpers
load ../../lab/lab

setup_file() {
	"$BATS_TEST_DIRNAME/guest" "$BATS_TEST_DIRNAME/pages.bash" "$RECORDS" 3>&-
}

# weighs FILTER MIB: within 10 percent.
weighs() {
	echo "# $1: $(jq "$1 / 104857.6 | round / 10" <<<"$output") MiB of $2" >&3
	json_is "$1 / 1048576 / $2 | . > 0.9 and . < 1.1" true
}

@test "the report has the host's page size, its memory and both functions" {
	recorded report
	json_is '.host | [.arch, .page_size]' '["aarch64",16384]'
	json_is '.host.total_bytes / 1024' "$(awk '$1 == "MemTotal:" { print $2 }' "$RECORDS/meminfo")"
	json_is '[.functions[] | [.pci, .use.function]]' '[["0000:00:0b.0","idle"],["0000:00:0b.1","busy"]]'
}

@test "reclaim gets the function's known weight back" {
	recorded reclaim
	json_is '[.steps[] | [.pci, .result]]' '[["0000:00:0b.0","done"],["0000:00:0b.1","refused"]]'
	weighs '.steps[0].freed_bytes' 144
	recorded parked
	json_is '[.functions[].parked]' '["function",null]'
}

@test "--rdma-only gets the RDMA device's share back" {
	recorded rdma-only
	weighs '.steps[0].freed_bytes' 48
}

@test "after restore the report has the measurement, and a snapshot agrees" {
	recorded restore
	recorded restored
	json_is '[.functions[] | [.parked, .rdma_devices[].name]]' '[[null,"weight_0"],[null,"weight_1"]]'
	weighs '.functions[0].memory.bytes' 144
	local live
	live=$(jq -c '[.host.page_size, .functions]' <<<"$output")
	recorded replayed
	json_is '[.host.page_size, .functions]' "$live"
}
