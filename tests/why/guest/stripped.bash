# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck source=causes-common.bash
. "$SOURCE_DIR/tests/why/guest/causes-common.bash"

# As a vendor's own build of the drivers comes.
for module in ib_core ib_uverbs rdma_ucm rdma_rxe mlx5_core mlx5_ib; do
	modprobe --show-depends $module
done | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >/tmp/modules
modprobe -a e1000e crc32_generic
while read -r file; do
	xz -dcf "$file" >/tmp/module.ko
	objcopy --remove-section=.BTF /tmp/module.ko
	insmod /tmp/module.ko
done </tmp/modules
record btf ls /sys/kernel/btf

prepare_causes
echo integrity >/sys/kernel/security/lockdown
record lockdown cat /sys/kernel/security/lockdown
watch_function causes provoke_all
record profile rdmacost trace verbs --json --write /w/profile.json -- "$LOAD" mlx5 register 3
echo confidentiality >/sys/kernel/security/lockdown
record confidential rdmacost why --json --write /w/confidential.json -- "$PROVOKE" pin-unmapped rxe0
