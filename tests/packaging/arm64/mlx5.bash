# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/lab/drivers.bash"

function=0000:01:00.0

# weigh NAME PAGES: once firmware holds so many.
weigh() {
	knob $function "pages=$2"
	wait_for truth_is $function pages "$2"
	wait_for file_is /sys/kernel/debug/mlx5/$function/pages/fw_pages_total "$2"
	record "$1" rdmacost --json
	truth $function >"$1.truth"
}

load_mlx5
weigh grown 32768
weigh shrunk 8192
