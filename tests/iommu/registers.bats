#!/usr/bin/env bats
# Registers from the command line and from pasted text.

load ../helpers

SAMPLES=$BATS_TEST_DIRNAME/samples
BOOT_LINE='DMAR: dmar1: reg_base_addr c7ffc000 ver 1:0 cap d2078c106f0466 ecap f020de'
REGISTERS='[{"cap":"0xd2078c106f0466","ecap":"0xf020de"}]'

# log FORMAT [ARGUMENT...]: decodes what printf prints.
log() {
	# shellcheck disable=SC2059
	printf "$@" | rdmacost iommu --json --log -
}

@test "the registers of the NFS/RDMA case" {
	run -0 rdmacost iommu --json --cap d2078c106f0466 --ecap f020de
	json_is '.units[0].fields | with_entries(select(.value > 0))' \
		'{"ND":6,"PLMR":1,"PHMR":1,"SAGAW":4,"MGAW":47,"ZLR":1,"FRO":16,"SLLPS":3,"PSI":1,"NFR":7,"MAMV":18,"DWD":1,"DRD":1,"QI":1,"DT":1,"IR":1,"EIM":1,"PT":1,"SC":1,"IRO":32,"MHMV":15}'
	json_is '.units[0] | [.vendor, .caching_mode, .coherent_walks, .pages_1g, .domains_supported, .domains_used]' \
		'["intel",false,false,true,65536,null]'
	run -0 rdmacost iommu --cap d2078c106f0466 --ecap f020de
	contains "$output" 'walks not coherent: The CPU must flush its cache'
	contains "$output" 'MGAW 21:16 47 address bits: 48'
	contains "$output" 'offset of the IOTLB registers: 0x200'
}

@test "hexadecimal with or without 0x, in either case" {
	run -0 rdmacost iommu --json --cap 0XD2078C106F0466 --ecap 0x0000000000f020de
	json_is '[.units[].registers]' "$REGISTERS"
}

@test "a register that was not given is unknown" {
	run -0 rdmacost iommu --json --cap d2078c106f0466
	json_is '.units[0] | [.coherent_walks, .fields.C, .registers.ecap]' '[null,null,null]'
}

@test "unknown set bits print by number" {
	run -0 rdmacost iommu --json --cap 060000400000e000 --ecap 8004000100000020
	json_is '.units[0].unknown_bits' '{"cap":[13,14,15,38,57,58],"ecap":[5,32,50,63]}'
	run -0 rdmacost iommu --ecap 8004000100000020
	contains "$output" 'unknown bits set in ecap: 5, 32, 50, 63'
}

@test "a value that is no register gets status 2" {
	for value in '' 0x xyz -1 '12 34' 1ffffffffffffffff; do
		run -2 rdmacost iommu --cap "$value" --ecap f020de
		contains "$output" '--cap takes a hexadecimal number'
	done
	run -2 log 'first\n%s\n' "${BOOT_LINE/f020de/f02zde}"
	contains "$output" "line 2: ecap is 'f02zde'"
	run -2 log '%s' "${BOOT_LINE% f020de}"
	contains "$output" 'cut off before the value of ecap'
	run -2 log 'cap : d2078c106f04g6\necap : f020de\n'
	contains "$output" "line 1: cap is 'd2078c106f04g6'"
	run -2 log 'AMD-Vi: Extended features (0x246577ef'
	contains "$output" 'cut off'
	run -2 log 'smmu: ias 48-bit, oas 48-bit (features 0x001e'
	contains "$output" 'cut off'
}

@test "no registers, no file and two inputs get status 2" {
	run -2 log 'version: 2\naddress: here\ncap: 10\npr_info("reg_base_addr %%llx ver %%d:%%d cap %%llx")\n'
	contains "$output" 'no IOMMU registers found'
	run -2 log ''
	run -2 rdmacost iommu --log /no/such/file
	contains "$output" /no/such/file
	run -2 rdmacost iommu --log "$SAMPLES/dmesg.txt" --cap 1
	contains "$output" 'give one input'
}

@test "a boot line as dmesg, journalctl and mailers show it" {
	local form
	# shellcheck disable=SC2016
	for form in '%s' '[    0.081240] %s\n' '[Tue Jan 12 09:00:01 2021] %s\r\n' '\xef\xbb\xbf%s\n' \
		'Jan 12 09:00:01 node1 kernel: %s\n' '> >  <6>[0.08] %s  \r\n' '\0\0\0%s\n' \
		'{"MESSAGE":"%s","PRIORITY":"6"}\n' 'It says `%s`.\n' '\033[32m[0.08] \033[0m%s\033[0m\n'; do
		run -0 log "$form" "$BOOT_LINE"
		json_is '[.units[] | .name, .address, .version]' '["dmar1","0xc7ffc000","1:0"]'
		json_is '[.units[].registers]' "$REGISTERS"
	done
}

@test "a listing of sysfs, by a loop, grep, cat or head" {
	local folder=/sys/devices/pci0000:00/0000:00:03.0/iommu/intel-iommu
	run -0 rdmacost iommu -v --log "$SAMPLES/listing.txt"
	contains "$output" '62 of 65536'
	contains "$output" 'at 0xc7ffc000: cap 0xd2078c106f0466, ecap 0xf020de, version 1:0'
	for form in '%s/cap:%s\n%s/ecap:%s\n' '# cat %s/cap\n%s\n# cat %s/ecap\n%s\n' \
		'==> %s/cap <==\n%s\n\n==> %s/ecap <==\n%s\n'; do
		run -0 log "$form" $folder d2078c106f0466 $folder f020de
		json_is '[.units[].registers]' "$REGISTERS"
	done
}

@test "listings of several units stay apart" {
	run -0 log 'cap : d2078c106f0466\necap : %s\n' f020de f020df
	json_is .differences '["C"]'
	run -0 log '/sys/class/iommu/%s\n' dmar{0,1}/intel-iommu/{cap:d2078c106f0466,ecap:f020de}
	json_is '[.units[].name] + .differences' '["dmar0","dmar1"]'
}

@test "several units: where they differ" {
	rdmacost iommu --json --log "$SAMPLES/dmesg.txt" --write "$BATS_TEST_TMPDIR/out.json"
	json_is '[.differences, .default_domain]' '[["cap bit 57","C"],"DMA"]' "$BATS_TEST_TMPDIR/out.json"
	valid_json iommu "$BATS_TEST_TMPDIR/out.json"
	run -0 rdmacost iommu --log "$SAMPLES/dmesg.txt"
	contains "$output" 'The units differ in cap bit 57, C. Add -v for the registers'
	lacks "$output" MGAW
	run -0 rdmacost iommu --verbose --log "$SAMPLES/dmesg.txt"
	contains "$output" 'The units differ (*) in cap bit 57, C.'
	contains "$output" 'C * 0 1 0 0 coherent page walks'
}

@test "AMD's two words, in the order of 6.1 and of 6.12" {
	for words in 1d:25bf732fa2295afe 25bf732fa2295afe:1d; do
		run -0 log 'cap : 1d0b640f\nfeatures : %s\n' $words
		json_is '.units[] | [.vendor, .registers[], .caching_mode]' \
			'["amd","0x25bf732fa2295afe","0x1d","0x1d0b640f",true]'
	done
}

@test "an SMMU's feature word" {
	run -0 log 'arm-smmu-v3 arm-smmu-v3.0.auto: ias 44-bit, oas 48-bit (features 0x40808305)\n'
	json_is '.units[] | [.name, .input_address_bits, .output_address_bits, .coherent_walks, .flags, .unknown_bits[]]' \
		'["arm-smmu-v3.0.auto",44,48,true,["2_LVL_STRTAB","TT_LE","COHERENCY","TRANS_S1","RANGE_INV","S2FWB"],[30]]'
}

@test "bits that Linux names by 7.3 have their names" {
	run -0 log 'smmu: oas 48-bit (features 0x07800000)\nAMD-Vi: Extended features (0x800, 0x290a):\n'
	json_is '[.units[].unknown_bits[] // [] | .[]]' '[]'
	json_is '.units[0].flags' '["S2FWB","BBML2","HAFT","DS"]'
	json_is '.units[1].fields | [.HATS, .NUM_INT_REMAP_SUP, .SNP_PAGE_MODE0_SUP]' '[2,1,1]'
}

@test "the default domain is the one that was in force" {
	local expected events event
	local -A messages=(
		[intel]=$BOOT_LINE
		[amd]='AMD-Vi: Extended features (0x29d3, 0x0): PreF'
		[lazy]=$'iommu: Default domain type: Translated\niommu: DMA domain TLB invalidation policy: lazy mode'
		[old]='iommu: Default domain type: Translated'
		[pt]='iommu: Default domain type: Passthrough (set via kernel command line)'
		[batching]='DMAR: IOMMU batching disallowed due to virtualization'
		[wrapped]=$'DMAR: IOMMU batching disallowed due to\nvirtualization'
		[source]='pr_info_once("IOMMU batching disallowed due to virtualization\n");'
		[npcache]='AMD-Vi: Using strict mode due to virtualization'
		[off]='DMAR: IOMMU disabled'
		[all_off]='Kernel command line: ro iommu=off quiet'
		[amd_off]='Command line: ro amd_iommu=off'
		[all_on]='Command line: ro intel_iommu=on'
		[plain]='Kernel command line: ro'
		[intel_off]='Command line: ro intel_iommu=off'
		[to_be_continued]=$'Kernel command line: ro amd_iommu=off \\'
		[off_then_on]='Command line: intel_iommu=off intel_iommu=on'
		[on_then_off]='Command line: intel_iommu=on intel_iommu=off'
		[amd_on]='Command line: ro amd_iommu=on'
		[bare_on]='Command line: ro iommu=on'
		[prose]='This is my command line:'
		[advice]='Did you try iommu=off there?'
		[arm]='smmu: oas 48-bit (features 0x00008305)'
		[on]='DMAR: IOMMU enabled'
		[group]='pci 0000:00:00.0: Adding to iommu group 0'
		[init]='Run /init as init process'
	)
	while read -r expected events; do
		run -0 rdmacost iommu --json --log <(for event in $events; do echo "${messages[$event]}"; done)
		same "$events: $(jq -r .default_domain <<<"$output")" "$events: $expected"
	done <<-'CASES'
		DMA-FQ intel lazy
		DMA-FQ intel lazy source
		DMA intel lazy batching
		DMA intel lazy wrapped
		DMA intel old batching
		DMA lazy npcache amd
		identity intel pt batching
		null intel batching
		null intel init
		none off intel lazy
		none off intel pt
		none intel lazy init
		none lazy init
		DMA-FQ intel lazy group init
		DMA-FQ off on intel lazy
		DMA-FQ off intel lazy group
		DMA-FQ off lazy amd
		none amd_off lazy
		none amd_off off lazy amd
		none amd_off on lazy amd
		none all_off on intel lazy
		DMA-FQ all_off all_on on intel lazy
		DMA-FQ amd_off all_on lazy amd
		DMA-FQ all_off plain lazy amd
		null amd_off all_on amd
		none amd_off plain lazy amd
		none off intel_off intel lazy
		DMA-FQ intel lazy group init all_on
		none off intel lazy prose
		none off intel lazy all_on
		none off intel lazy amd_off
		none amd_off lazy amd intel_off
		none amd_off lazy amd all_on on
		none amd_off lazy amd all_on amd
		DMA-FQ intel lazy group init all_on on
		DMA-FQ intel lazy group init intel_off off
		DMA-FQ intel lazy intel_off
		DMA-FQ all_on on intel lazy intel_off off
		none intel_off off intel lazy all_on on
		none plain intel lazy off
		none intel lazy off
		DMA-FQ intel lazy off on
		none amd_off to_be_continued plain lazy amd
		none to_be_continued plain lazy amd
		DMA-FQ to_be_continued plain plain lazy amd
		DMA-FQ to_be_continued all_on lazy amd
		DMA-FQ off_then_on intel lazy
		none on_then_off intel lazy
		DMA-FQ amd_on lazy amd
		DMA-FQ bare_on intel lazy
		none group amd_off amd
		none all_off lazy amd
		none all_off intel lazy
		none lazy amd init
		DMA-FQ lazy amd group init
		DMA-FQ amd_off intel lazy
		DMA-FQ amd_off lazy group
		DMA-FQ advice lazy
		DMA-FQ all_off lazy arm init
		DMA-FQ off intel lazy init intel lazy
		DMA-FQ intel lazy batching intel lazy
		none intel lazy group init off intel lazy
	CASES
}

@test "fault lines are summed by device, access and reason" {
	cd "$BATS_TEST_TMPDIR" || return
	cat >faults <<-'LOG'
		[ 600.1] DMAR: DRHD: handling fault status reg 2
		[ 600.2] DMAR: [DMA Read NO_PASID] Request device [19:00.0] fault addr 0x200000 [fault reason 0x71] SM: Present bit in first-level paging entry is clear
		[ 600.3] DMAR: [DMA Read PASID 0x1] Request device [19:00.0] fault addr 0x100000 [fault reason 0x71] SM: Present bit in first-level paging entry is clear
		[ 600.4] DMAR: [DMA Write] Request device [19:00.0] PASID ffffffff fault addr ffff0000 [fault reason 12] non-zero reserved fields in PTE
		[ 600.5] DMAR: [INTR-REMAP] Request device [f0:1f.0] fault index 0x0 [fault reason 0x25] Blocked a compatibility format interrupt request
		[ 600.6] mlx5_core 0001:c1:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x002f address=0x24d08000 flags=0x0020]
		[ 600.7] AMD-Vi: Event logged [IO_PAGE_FAULT device=04:00.0 domain=0x000e address=0x00000000000178c0 flags=0x0050]
		[ 600.8] arm-smmu-v3 arm-smmu-v3.5.auto: event: F_TRANSLATION client: 0002:01:00.0 sid: 0x20600 ssid: 0x0 iova: 0xff9bc000 ipa: 0x0
		[ 600.9] arm-smmu-v3 arm-smmu-v3.5.auto: unpriv data write s1 "Input address caused fault" stag: 0x0
		pr_err("[DMA Read] Request device [%02x:%02x.%d] fault addr 0x%llx [fault reason 0x%02x] %s\n",
	LOG
	for width in 200 72; do
		fold -s -w $width faults | rdmacost iommu --json --log - >$width.json
		json_is '.faults[] | [del(.text)[] | . // "-"] | join(" ")' '0000:19:00.0 read 0x71 2 0x100000 0x200000
0000:19:00.0 write 0x0c 1 0xffff0000 0xffff0000
0000:f0:1f.0 interrupt 0x25 1 - -
0001:c1:00.0 write IO_PAGE_FAULT 1 0x24d08000 0x24d08000
0000:04:00.0 read IO_PAGE_FAULT 1 0x178c0 0x178c0
0002:01:00.0 write F_TRANSLATION 1 0xff9bc000 0xff9bc000' $width.json
	done
	valid_json iommu ./*.json
	run -0 rdmacost iommu --log faults
	contains "$output" '0000:19:00.0 read 2 0x100000 to 0x200000 0x71 SM: Present bit in first-level'
	run -0 rdmacost iommu --json --log <(cut -c1-90 faults)
	json_is '.faults[0] | [.count, .reason]' '[2,null]'
}

@test "the fault lines of older kernels count too, and an SMMU's event only once" {
	local smmu='arm-smmu-v3 arm-smmu-v3.0.auto:'
	run -0 rdmacost iommu --json --log - <<-LOG
		DMAR: [DMA Read NO_PASID] Request device [0x19:0x00.1] fault addr 0x1000 [fault reason 0x06] PTE Read access is not set
		DMAR: [DMA Read NO_PASID] Request device [19:00.1] fault addr 0x2000 [fault reason 0x06] PTE Read access is not set
		$smmu event 0x10 received:
		$smmu 0x0000010000000010
		$smmu event 0x10 received:
		$smmu 0x0000010000000010
		$smmu event: F_TRANSLATION client: 0000:01:00.0 sid: 0x100 ssid: 0x0 iova: 0x1000 ipa: 0x0
		$smmu event 0x10 received:
	LOG
	json_is '[.faults[] | [.device, .reason, .count]]' \
		'[["0000:19:00.1","0x06",2],["unknown","0x10",2],["0000:01:00.0","F_TRANSLATION",1]]'
}
