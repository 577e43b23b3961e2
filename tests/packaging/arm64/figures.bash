# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/figures-common.bash"

load_mlx5
bring_up 9000
look translated
record slab-bound sed -n 's/^Slab: *\([0-9]*\) kB/\1/p' /proc/meminfo
record translated-freed reclaim --timeout 300 "$A0"
record slab-parked sed -n 's/^Slab: *\([0-9]*\) kB/\1/p' /proc/meminfo
