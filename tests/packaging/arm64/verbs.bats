#!/usr/bin/env bats
# The tracer of verbs reads arguments from arm64's registers, and counts in its pages.

load ../../helpers
load ../../lab/lab

KERNELS=(16k 6.1 newest)

setup_file() {
	local cards kernel
	mapfile -t cards < <(card 1 connectx pages=1024,link=1)
	for kernel in "${KERNELS[@]}"; do
		ARM64_KERNEL=${kernel#16k} "$BATS_TEST_DIRNAME/guest" "$BATS_TEST_DIRNAME/verbs.bash" \
			"$RECORDS/$kernel" "${cards[@]}" 3>&-
	done
}

# named KERNEL PROVOKED CAUSE TEXT
named() {
	recorded "$1/$2"
	json_is '[.failures[].cause]' "[\"$3\"]" "$RECORDS/$1/$2.json"
	contains "$(jq -r '.failures[].text' "$RECORDS/$1/$2.json")" "$4"
}

@test "calls, bytes and firmware's commands are counted" {
	local kernel
	for kernel in "${KERNELS[@]}"; do
		recorded "$kernel/profile"
		json_is '[(.verbs[] | select(.verb == "reg_mr") | .calls, .bytes), (.firmware | length > 0)]' \
			"[20,$((20 << 20)),true]" "$RECORDS/$kernel/profile.json"
	done
}

@test "GIDs, routes and firmware's refusal are named" {
	local kernel
	for kernel in "${KERNELS[@]}"; do
		named "$kernel" gid-empty gid 'GID index 99 of mlx5_0 port 1 is empty'
		named "$kernel" no-route route 'to 2001:db8::1'
		named "$kernel" firmware firmware 'refused ALLOC_PD with status 0x8'
	done
}

@test "memlock and a bad page are named, in pages of either size" {
	local kernel
	for kernel in 16k newest; do
		named "$kernel" memlock memlock 'of 6.0 MiB: memlock is 8.0 MiB, 3.0 MiB pinned'
	done
	named 16k pin-unmapped bad-address '80.0 KiB into the buffer, is not mapped'
	named newest pin-unmapped bad-address '20.0 KiB into the buffer, is not mapped'
}

@test "6.1 has no fentry here, so those two are unknown, and it says so" {
	named 6.1 memlock unknown 'no hook saw the reason'
	json_is '.failures[].candidates[0]' memlock "$RECORDS/6.1/memlock.json"
	named 6.1 pin-unmapped unknown 'no hook saw the reason'
	contains "$(<"$RECORDS/6.1/pin-unmapped.json")" 'no place for a hook on: memlock, failed pins'
}
