#!/usr/bin/env bats
# kernels: 6.1 newest
# The commands that findings and refusals print, taken from their output and run on the real mlx5.

load checks

setup_file() {
	mapfile -t cards < <(card 1 connectx pages=4096 pages=4096,link=1)
	boot -i intel -a iommu.strict=1 -r 2048 advice.bash -- "${cards[@]}"
}

# found NAME ID FUNCTION...: that report has the finding for exactly those.
found() {
	recorded "$1"
	same "$(findings_of "$2")" "${*:3}"
}

has_cache() {
	recorded has-cache
	[ "$output" = true ]
}

@test "the findings on the key cache show only where there is one, and the trimming works" {
	if ! has_cache; then
		found start mlx5-mkey-cache
		found start mlx5-prof-sel
		return
	fi
	found start mlx5-prof-sel host
	recorded trim
	found trimmed mlx5-mkey-cache
	(($(<"$RECORDS/keys.out") - $(<"$RECORDS/keys-trimmed.out") > 1000))
}

@test "a job's key counts as pooled and not as spare, at the size that the card was asked for" {
	local asked=$(($(<"$RECORDS/key-bytes-registered.out") - $(<"$RECORDS/key-bytes.out")))
	((asked > 0))
	recorded registered
	json_is "$(at "$A0") | [.mlx5_mkey_bytes, .mlx5_mkey_bytes - .mlx5_mkey_cache_bytes >= 9 * 256 * 8]" \
		"[$asked,true]"
}

@test "prof_sel=0 fills no cache, and 1 caps QPs at 4096" {
	found profile-0 mlx5-mkey-cache
	recorded profile-0-keys
	((output < 100))
	recorded profile-1-limits
	grep -qP 'max_qp:\s+4096$' <<<"$output"
}

@test "iommu-strict: the trace runs" {
	obeyed trace "rdmacost trace dma --device $A0 --seconds 10"
}

@test "idle-function parks it, and a refusal's restore brings it back" {
	obeyed park "rdmacost reclaim $A0"
	printed park-pages 0
	obeyed unpark "rdmacost restore $A0"
	printed unpark-pages 4096
}

@test "a function whose RDMA alone is parked can be parked whole, and then shows what that saves" {
	obeyed park-whole "rdmacost restore $A0 && rdmacost reclaim $A0"
	recorded parked
	json_is "$(at "$A0") | [.parked, .saving.method, .saving.bytes > 4096 * 4096]" '["function","measured",true]'
	json_is "$(at "$A0") | .saving.since - $(<"$RECORDS/before-park.out") | . >= 0 and . < 300" true
}

@test "what is unexplained falls by the pages that parking frees, though they stay on per-CPU lists" {
	local before
	before=$(jq .totals.unexplained_bytes "$RECORDS/half-parked.out")
	recorded parked
	json_is "$before - .totals.unexplained_bytes | . >= 16 * $MIB and . < 32 * $MIB" true
	json_is '(.totals.account | add) == .host.total_bytes' true
}

@test "rdma-unused drops RDMA and keeps Ethernet" {
	obeyed drop "rdmacost reclaim --rdma-only $A1"
	recorded dropped
	json_is "$(at "$A1") | [.rdma_devices, .netdevs[0].carrier]" '[[],true]'
	contains "$(evidence "$A1" address)" 192.0.2.1/24
}

@test "parked-came-back follows a devlink reload, and its restore ends it" {
	found came-back parked-came-back "$A1"
	obeyed forget "rdmacost restore $A1"
	found forgotten parked-came-back
}

@test "firmware-refusing-commands is for a limit and not a bad command, outlasts a reload, and clears as it says" {
	recorded malformed 1
	found after-malformed firmware-refusing-commands
	recorded over-limit 1
	found after-limit firmware-refusing-commands "$A1"
	[ -f "$RECORDS/clear.status" ] || contains "$output" 'until the driver is unbound'
	found cleared firmware-refusing-commands
}

@test "memlock-near-limit lets the process register past its old limit" {
	found pinned memlock-near-limit "$A1"
	recorded raise-limit
	found raised memlock-near-limit
}

@test "firmware-pages-left gets the pages back" {
	found left firmware-pages-left "$A0"
	obeyed reload "devlink dev reload pci/$A0"
	printed reload-pages 4096
}

@test "the advised unload takes RDMA and leaves the link" {
	obeyed unload 'rmmod mlx5_ib'
	recorded unloaded-rdma 1
	printed unloaded 1
}

@test "a software RDMA device goes as the refusal says" {
	obeyed delete 'rdma link delete rxe0'
	printed deleted ''
}

@test "the kernel has no complaint" {
	nothing_complained
}
