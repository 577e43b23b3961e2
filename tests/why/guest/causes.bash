# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/why/guest/causes-common.bash"

t() { echo "== $1 $SECONDS" >>/w/times; }
t start
modprobe -a e1000e rdma_ucm
load_mlx5
prepare_causes
t prepared
watch_function causes provoke_all pin-device
t causes
watch_function healthy healthy_programs
t healthy
