# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

load_mlx5
raise "$A0" 192.168.102.1/24
raise "$B0" 192.168.104.1/24
raise "$A1"
raise "$B1"
record swapped reclaim
record swapped-pages truths pages "$A0" "$A1" "$B0" "$B1"

# A link that comes and goes between two polls of the quiet window.
rdmacost restore "$A1" >/dev/null 2>&1
follow flap
(
	wait_for grep -q watching /w/flap.err
	knob "$A1" link=1 link=0
) &
record flap plan --window 4 "$A1"
