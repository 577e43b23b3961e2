# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/figures-common.bash"

load_mlx5
bring_up 9000
weigh translated
