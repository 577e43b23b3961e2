# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The guest's part of `rebuild`. The names are a DGX Spark's; the IP addresses are made up.
. "$SOURCE_DIR/tests/lab/drivers.bash"

load_mlx5
for number in 0 1; do
	rename "0000:01:00.$number" "rocep1s0f$number" "enp1s0f${number}np$number"
	rename "0000:02:00.$number" "roceP2p1s0f$number" "enP2p1s0f${number}np$number"
done
setup_spark
wait_for_key_caches
echo integrity >/sys/kernel/security/lockdown
rdmacost snapshot snapshot
