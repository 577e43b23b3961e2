# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

load_mlx5
raise "$A0" 192.168.102.1/24
raise "$B0" 192.168.104.1/24
raise "$A1"
raise "$B1"
record swapped reclaim
record swapped-pages truths pages "$A0" "$A1" "$B0" "$B1"
