#!/usr/bin/env bats
# Jobs on the real mlx5 behind a translating IOMMU, and on soft-RoCE.
# kernels: 6.1 6.12 newest

load ../../helpers
load ../../lab/lab

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=2048 && card 2 connectx pages=2048)
	boot -r 1536 -i intel -t 900 who.bash -- "${cards[@]}"
}

@test "x" { true; }
