# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/lab/drivers.bash"

idle=0000:01:00.0 cabled=0000:01:00.1

setup_rxe
load_mlx5
raise $idle
raise $cabled 192.168.102.1/24
truth $idle pages >lent

record report rdmacost --json
record text rdmacost -v
record snapshot rdmacost snapshot -
record unprivileged as_nobody rdmacost --json
record reclaim rdmacost reclaim --json --yes --window 0.5 $idle
record parked rdmacost --json
record restore rdmacost restore --json --all
record restored rdmacost --json
record alloc rdmacost trace alloc -- true
record dma rdmacost trace dma -- true
