#!/usr/bin/env bats
# The table and the command line.

load ../helpers
load tree
load verdicts

A=0000:01:00.0

setup() {
	machine "$BATS_TEST_TMPDIR/host"
}

with_vfs() {
	local number
	mlx5 $A 0 carrier
	for ((number = 1; number <= $1; number++)); do
		vf $A 0000:02:00.$number mlx5_core
		netdev 0000:02:00.$number vf$number down
		pages 0000:02:00.$number 256
	done
}

on_terminal() {
	script -qec "$*" /dev/null </dev/null
}

@test "a few VFs sit under their PF, and many fold into one line" {
	with_vfs 2
	run -0 rdmacost --from "$TREE" -o function,memory
	contains "$output" "$A >=100.0 MiB |-0000:02:00.1 >=1.0 MiB \`-0000:02:00.2 >=1.0 MiB"
	machine "$BATS_TEST_TMPDIR/many"
	with_vfs 6
	run -0 rdmacost --from "$TREE"
	contains "$output" '`-6 VFs mlx5_core - - idle idle >=6.0 MiB counter'
	lacks "$output" 0000:02:00.1
	run -0 rdmacost --from "$TREE" --all
	contains "$output" 0000:02:00.6
	run -0 rdmacost --from "$TREE" --json
	json_is '.functions | length' 7
}

@test "one busy or unknown VF shows through the fold" {
	with_vfs 6
	address "$INDEX" 10.0.0.1/24 10.0.0.0/24
	rm "$TREE/sys/kernel/debug/mlx5/0000:02:00.3/pages/fw_pages_total"
	run -0 rdmacost --from "$TREE"
	contains "$output" '`-6 VFs mlx5_core - - idle busy unknown unknown'
}

@test "the default report fits 80 columns, whatever the names" {
	local long=a_very_long_name_for_an_rdma_device_indeed
	with_vfs 2
	pci 10000:e1:00.0 a_driver_with_a_very_long_name
	rdma 10000:e1:00.0 $long ACTIVE
	answer rdma "port device=$long port=2 state=ACTIVE_DEFER"
	aux $A mlx5_core.sf.1000 mlx5_core.sf
	for source in "--from=$TREE" --example=spark --example=edge-box; do
		run -0 rdmacost "$source"
		same "$(grep -E '.{81}' <<<"$output")" ""
	done
	run -0 rdmacost --from "$TREE" -o device
	contains "$output" $long
}

@test "a command that is wrapped still runs when it is copied" {
	local command
	run -0 rdmacost --example edge-box
	command=$(sed -n '/^Can come back/,$p' <<<"$output" | sed -n '/rdmacost reclaim/,$p')
	contains "$command" \\
	same "$(bash -c "echo ${command#*rdmacost}")" \
		"reclaim --rdma-only 0000:b5:00.0 0000:b5:00.1 0000:b5:00.2 0000:b5:00.3"
}

@test "-o picks and adds columns as lsblk does" {
	mlx5 $A 0 carrier
	put "$DEVICE/msi_irqs/40" msix
	put "$DEVICE/msi_irqs/41" msix
	put "$DEVICE/iommu_group/type" DMA-FQ
	put "$DEVICE/infiniband/mlx5_0/fw_ver" 28.45.4028
	run -0 rdmacost --from "$TREE" -n -o pci,NUMA,msix,iommu,in-tree,firmware,netdev,bytes,vfs
	same "$(xargs <<<"$output")" "$A 0 2 DMA-FQ yes 28.45.4028 eth0 104857600 0"
	run -0 rdmacost --from "$TREE" -o +numa
	contains "$output" "MEMORY METHOD NUMA"
	run -2 rdmacost --from "$TREE" -o pci,nmua
	contains "$output" "unknown column 'nmua'"
}

@test "a device is a PCI address, an RDMA device or a netdev" {
	local name
	mlx5 0000:0a:00.0 0 carrier
	mlx5 0000:0b:00.0 1 carrier
	for name in 0000:0b:00.0 0B:00.0 mlx5_1 eth1; do
		run -0 rdmacost "$name" --from "$TREE" --json
		json_is '[.functions[].pci, .totals.known_bytes]' '["0000:0b:00.0",104857600]'
	done
	run -2 rdmacost --from "$TREE" eth9
	contains "$output" "'eth9'"
}

@test "colour is for a terminal only, and not under NO_COLOR" {
	export TERM=xterm NO_COLOR=
	run -0 rdmacost --example spark
	lacks "$output" $'\e'
	run -0 on_terminal rdmacost --example spark
	contains "$output" $'\e[33midle'
	NO_COLOR=1 run -0 on_terminal rdmacost --example spark
	contains "$output" "570.5 MiB"
	lacks "$output" $'\e'
}

@test "-v has what a maintainer asks for" {
	run -0 rdmacost --example spark -v
	contains "$output" "kernel 6.17.13 on aarch64, 64.0 KiB pages, lockdown integrity"
	contains "$output" "0000:01:00.0: MT2910 Family [ConnectX-7] pci 15b3:1021"
	contains "$output" "objects: pd 3, cq 3, qp 1"
	contains "$output" "149528576 bytes"
	contains "$output" "[no-link] enp1s0f0np0 is up with no cable"
}

@test "--write replaces a file whole, and leaves it alone on failure" {
	local file=$BATS_TEST_TMPDIR/out/report.json
	mkdir "${file%/*}"
	echo old >"$file"
	chmod 640 "$file"
	run -2 rdmacost --example nowhere --write "$file"
	same "$(<"$file")" old
	run -0 rdmacost --example spark --json --write "$file"
	same "$output" ""
	json_is .schema 1 "$file"
	same "$(stat -c %a "$file") $(ls "${file%/*}")" "640 report.json"
	run -1 rdmacost --example spark --write "$file/below"
	contains "$output" "cannot write $file/below"
}

@test "a full disk is a failure" {
	run -1 bash -c 'rdmacost --example spark >/dev/full'
	contains "$output" "No space left"
}

@test "bad usage is one line and status 2" {
	local arguments
	for arguments in --frobnicate -x --from --json=1 '--format xml' '--fail-on loud' \
		'--example mars' '--example spark --from /'; do
		# shellcheck disable=SC2086
		run -2 rdmacost $arguments
		same "${#lines[@]}" 1
	done
}

@test "--write follows our own link, and replaces another user's" {
	[ "$(id -u)" = 0 ] || skip "only root can give a link away"
	cd "$BATS_TEST_TMPDIR"
	echo precious | tee ours >theirs
	ln -s ours our-link
	ln -s theirs their-link
	chown -h nobody their-link
	rdmacost --example spark --json --write our-link
	rdmacost --example spark --json --write their-link
	json_is .kind report ours
	json_is .kind report their-link
	same "$(<theirs)" precious
}

@test "findings of severity info are only named, and -v explains them" {
	run -0 rdmacost --example spark
	contains "$output" 'info mlx5-mkey-cache, mlx5-prof-sel, mlx5-tuning-no-help, rdma-unused: see -v'
	lacks "$output" 'prof_sel=2 fills'
	run -0 rdmacost --example spark -v
	contains "$output" 'prof_sel=2 fills'
}

@test "a range reads the same in the table, the findings and a plan" {
	same "$(rdmacost --example edge-box -n -o memory | sort -u)" '1.2 to 2.8 GiB'
	contains "$(rdmacost --example edge-box)" 'anyway: 1.2 to 2.8 GiB (estimate)'
	contains "$(rdmacost reclaim --example edge-box -n --rdma-only --driver irdma)" '1.2 to 2.8 GiB estimate'
}

@test "the columns of the verdicts answer to both their names" {
	same "$(rdmacost --example spark -o rdma,use)" "$(rdmacost --example spark -o rdma-use,any-use)"
}
