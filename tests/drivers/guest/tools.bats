#!/usr/bin/env bats
# The benchmark, the tracers, `ah` and `watch` on the real mlx5, against what its card knows.
# kernels: 6.12 newest

load ../../helpers
load ../../lab/lab

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=4096,link=1,total-vfs=2 pages=2048,total-vfs=2)
	boot -r 1536 -i intel tools.bash -- "${cards[@]}"
}

# known FILE KEY: from a copy of the card's truth.
known() {
	awk -F= -v key="$2" '$1 == key { value = $2 } END { print value + 0 }' "$RECORDS/$1"
}

# grew NAME KEY: by how much, while NAME ran.
grew() {
	echo $(($(known "$1.after" "$2") - $(known "$1.before" "$2")))
}

# benched OBJECT: 2 workers made and destroyed 10 in each of 2 runs.
benched() {
	recorded "$1"
	json_is '[.phases[] | .total_calls, .errors]' '[40,0,40,0]'
}

@test "bench mr: each registration and deregistration is one UMR request to the card" {
	benched mr
	same "$(grew mr sends)" 80
	json_is '[.hosts[].devices[] | .name, .driver, .pci, (.iommu_domain | startswith("DMA"))]' \
		"[\"$(<"$RECORDS/device")\",\"mlx5_core\",\"0000:01:00.0\",true]"
	valid_json bench "$RECORDS"/{mr,qp,cq,pd,ah,limited}.out
}

@test "bench qp, cq and pd: the card got each create and destroy, and keeps nothing" {
	local object create destroy
	while read -r object create destroy; do
		benched "$object"
		same "$object $(grew "$object" "$create") $(grew "$object" "$destroy")" "$object 40 40"
		same "$(grew "$object" objects)" 0
	done <<-'OPCODES'
		qp op_500 op_501
		cq op_400 op_401
		pd op_800 op_801
	OPCODES
}

@test "bench ah: a handle is no object of the card's" {
	benched ah
	same "$(grew ah objects) $(grew ah refused)" '0 0'
}

@test "bench judges a PF's VFs against each other, and the PFs against nothing" {
	local pf vf
	read -r pf vf <"$RECORDS/pf-and-vf"
	recorded slow-pf
	json_is '[.phases[0].devices[].peers] | sort' '[null,null,"VFs of 0000:01:00.0","VFs of 0000:01:00.0"]'
	json_is ".phases[0] | [.peers, (.devices | max_by(.mean_ms).name), .slowest != \"$pf\"]" \
		"[\"VFs of 0000:01:00.0\",\"$pf\",true]"
	recorded slow-vf
	[[ ${output%%$'\n'*} == Unfair*", $vf over "* ]]
	contains "$output" "Judged among themselves: the VFs of 0000:01:00.0. Shown without a verdict: $pf,"
	recorded pfs
	contains "$output" 'No verdict: fairness is among the VFs of one PF'
	valid_json bench "$RECORDS/slow-pf.out"
}

@test "bench counts the creates that firmware refuses" {
	recorded limited 1
	same "$(grew limited refused)" 15
	json_is '[.phases[] | .total_calls, .errors]' '[20,15,5,0]'
	json_is '[.phases[0].failures[] | .text, .count]' '["Cannot allocate memory",15]'
}

@test "trace dma sees each region whole, merged into one entry by the IOMMU" {
	recorded dma
	same "$(grew dma sends)" 20
	output=$(<"$RECORDS/dma.json")
	json_is '[.lost_events, (.devices[] | .device, .mappings, .failures, .unmap.calls, .nents_out)]' \
		'[0,"0000:01:00.0",10,0,10,10]'
	# The pages of five regions of 1200 KiB and five of 4 MiB.
	json_is '[.devices[] | .bytes, (.shapes | map(.bytes) | add) | . / 4096 / 5]' \
		"[$((300 + 1024)),$((300 + 1024))]"
	json_is '[.devices[].shapes[] | .nents_in <= .bytes / .count / 4096] | all' true
	json_is '[.devices[].callers[] | select(.caller | test("ib_umem_get")).mappings]' '[10]'
	valid_json trace-dma "$RECORDS/dma.json"
}

# handles NAME REAL: of 50 identical ones, so many reached the driver, and `ah` says so.
handles() {
	recorded "$1"
	same "$(grew "$1" made)" "$2"
	json_is '[.devices[] | .creates, .duplicates, .real_creates, .real_destroys, .peak_real]' \
		"[50,49,$2,$2,$2]" "$RECORDS/$1.json"
}

@test "ah counts what the driver counts" {
	handles counted 50
	valid_json ah "$RECORDS"/{counted,passed,shared}.json
}

@test "ah --share leaves mlx5 alone and says so, and --share-mlx5 makes one handle" {
	handles passed 50
	json_is '[.devices[].shared, .notes[].id]' '[false,"mlx5"]' "$RECORDS/passed.json"
	handles shared 1
}

@test "trace alloc around a bind finds exactly the pages that the card holds" {
	local lent
	recorded alloc
	lent=$(($(known alloc.after pages) * 4096))
	same "$lent" $((64 << 20))
	output=$(<"$RECORDS/alloc.json")
	# Other stacks through give_pages are its bookkeeping, and the IOMMU's.
	json_is '[.stacks[] | select(.frames | map(select(test("alloc_.*pages") | not))[0] // "" |
		test("^(give_pages|alloc_system_page)")).bytes] | add' "$lent"
	json_is ".owners[0] | [.module, .bytes > $lent]" '["mlx5_core",true]'
	json_is '[.settled, .unattributed_bytes, .notes]' '[true,0,[]]'
}

@test "trace alloc says when it stops while firmware is still taking pages" {
	recorded restless
	contains "$stderr" 'Note: Memory had not settled 30 s after the command, so more may have been taken.'
	contains "$stderr" 'To wait longer, give --linger 10.'
}

@test "--seconds ends the wait of --linger, and the result says so" {
	recorded cut-short
	output=$stderr
	json_is '[.settled, .seconds < 60]' '[false,true]'
	json_is '.notes[]' 'Memory had not settled when the trace ended, so more may have been taken.'
}

@test "watch follows the pages that firmware takes, on that function alone" {
	local before after
	recorded watch
	before=$(($(known watch.before pages) * 4096)) after=$(($(known watch.after pages) * 4096))
	same $((after - before)) $((32 << 20))
	output=$(jq -s . <<<"$output")
	json_is '[first, last | .functions[0] | .pci, .method, .bytes, .growth_bytes]' \
		"[\"0000:01:00.0\",\"counter\",$before,0,\"0000:01:00.0\",\"counter\",$after,$((after - before))]"
	json_is '[.[].functions[1] | [.bytes, .growth_bytes]] | unique' \
		"[[$(($(known alloc.after pages) * 4096)),0]]"
}
