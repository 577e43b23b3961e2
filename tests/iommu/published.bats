#!/usr/bin/env bats
# Registers from public reports, against what their kernels printed beside them.

load ../helpers

setup() {
	needs_test_data
}

rows() {
	tail -n +2 "$RDMACOST_TEST_DATA/iommu/$1.tsv"
}

# The kernel's names in "IOMMU feature X inconsistent".
declare -gA FIELD=([fl1gp_support]=FL1GP [pgsel_inv]=PSI [sc_support]=SC [dev_iotlb_support]=DT)

@test "Intel: every row decodes, and agrees with its log" {
	local cap ecap version says count=0
	while IFS=$'\t' read -r cap ecap version _ says _; do
		run -0 rdmacost iommu --json --log - <<<"dmar0: reg_base_addr 1000 ver $version cap $cap ecap $ecap"
		json_is '.units[] | [.registers[], .version] | join(" ")' "0x$cap 0x$ecap $version"
		[[ $says != *'Using Queued invalidation'* ]] || json_is .units[0].fields.QI 1
		[[ $says != *domains_supported* ]] || json_is .units[0].domains_supported "${says##* }"
		count=$((count + 1))
	done < <(rows intel-dmar)
	[ $count -gt 20 ]
}

@test "Intel: every feature that the kernel called inconsistent is a difference" {
	local cap_a ecap_a cap_b ecap_b names name count=0
	while IFS=$'\t' read -r cap_a ecap_a cap_b ecap_b _ names _; do
		run -0 rdmacost iommu --json --log <(printf 'cap:%s\necap:%s\n' "$cap_a" "$ecap_a" "$cap_b" "$ecap_b")
		for name in ${names//,/ }; do
			contains "$(jq -c .differences <<<"$output")" "\"${FIELD[$name]:-${name^^}}\""
			count=$((count + 1))
		done
	done < <(rows intel-dmar-inconsistent)
	[ $count -gt 20 ]
}

@test "AMD: the flags are those that the kernel printed" {
	local efr efr2 printed kernel words count=0
	while IFS=$'\t' read -r efr efr2 printed kernel _; do
		words="$efr, $efr2"
		run -0 rdmacost iommu --json --log - <<<"AMD-Vi: Extended features (${words%, -}):"
		json_is '.units[].flags | join(" ")' "$printed" || flunk "kernel $kernel"
		[ "$efr2" = - ] || for words in "${efr#0x}:${efr2#0x}" "${efr2#0x}:${efr#0x}"; do
			run -0 rdmacost iommu --json --log - <<<"features : $words"
			json_is '.units[].registers | "\(.efr) \(.efr2)"' "$efr $efr2"
		done
		count=$((count + 1))
	done < <(rows amd-vi)
	[ $count -gt 10 ]
}

@test "SMMUv3: the widths are read, and every bit is named or numbered" {
	local features ias oas bit bits count=0
	while IFS=$'\t' read -r features ias oas _; do
		run -0 rdmacost iommu --json --log - <<<"smmu: ias $ias-bit, oas $oas-bit (features $features)"
		bits=0
		for bit in {0..31}; do bits=$((bits + (features >> bit & 1))); done
		json_is '.units[] | [.input_address_bits, .output_address_bits, (.flags + .unknown_bits[] | length)]' \
			"[$ias,$oas,$bits]"
		count=$((count + 1))
	done < <(rows arm-smmu-v3)
	[ $count -gt 5 ]
}
