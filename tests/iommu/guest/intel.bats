#!/usr/bin/env bats
# `iommu` on QEMU's Intel IOMMU.

load ../../helpers
load ../../lab/lab
load topology

setup_file() {
	boot -t 240 -i intel -a iommu.strict=1 intel.bash -- "${GPU_TOPOLOGY[@]}"
}

@test "strict, pass-through and lazy domains, of any device that is named" {
	recorded named
	json_is '[.functions[] | [.pci, .domain, .translated, .flush, .unit]]' \
		'[["0000:00:0b.0","DMA",true,"strict","dmar0"],["0000:00:08.0","identity",false,null,"dmar0"],["0000:00:09.0","DMA-FQ",true,"lazy","dmar0"]]'
	json_is '[.functions[].group_peers]' '[["0000:00:0b.1"],[],[]]'
	valid_json iommu "$RECORDS"/{all,named,nobody}.out
}

@test "the log, a listing of sysfs and sysfs itself agree" {
	local unit='.units[] | [.name, .address, .version, .registers, .domains_supported]' live
	recorded all
	live=$(jq -c "$unit" <<<"$output")
	json_is '.units[0].domains_supported' "$(sed -n 's/.*domains_supported://p' "$RECORDS/listing")"
	json_is '.units[0].domains_used > 0' true
	run -0 rdmacost iommu --json --log "$RECORDS/listing"
	json_is "$unit" "$live"
	run -0 rdmacost iommu --json --log "$RECORDS/dmesg"
	json_is "$unit" "$live"
	json_is .default_domain DMA
}

@test "the path to each GPU" {
	local routes='[.gpus[] | [.pci, .route, .redirecting_ports[]]]'
	recorded all
	json_is ".functions[] | select(.pci == \"0000:01:00.2\") | $routes" \
		'[["0000:01:00.0","redirected","0000:00:0c.0"],["0000:05:00.0","root-complex"]]'
	json_is ".functions[] | select(.pci == \"0000:04:00.3\") | $routes" \
		'[["0000:01:00.0","root-complex"],["0000:05:00.0","direct"]]'
	recorded table
	contains "$output" '0000:01:00.2 0000:01:00.0 redirected by ACS at 0000:00:0c.0'
}

@test "without root a path is unknown, not direct" {
	recorded nobody
	json_is '[.functions[].gpus[] | select(.route != "root-complex") | .route, .reason]' \
		'[null,"needs root",null,"needs root"]'
}

@test "the report has the findings" {
	recorded report
	json_is '[.findings[] | select(.id == "iommu-strict").pci] | sort' \
		'["0000:00:0b.0","0000:00:0b.1","0000:01:00.2","0000:04:00.3"]'
	json_is '[.findings[] | select(.id == "acs-redirect").pci]' '["0000:01:00.2"]'
	contains "$output" 'pci=disable_acs_redir=0000:00:0c.0.'
}

@test "a snapshot gives what the live host gave" {
	recorded all
	same "$(rdmacost iommu --json --from "$RECORDS/snapshot")" "$output"
}
