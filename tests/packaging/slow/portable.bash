# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/lab/drivers.bash"

function=0000:01:00.0

# Without the counter, only BPF can give a figure.
/boot/busybox umount /sys/kernel/debug
cp -a root /tmp/
for name in proc sys dev; do
	mkdir /tmp/root/$name
	/boot/busybox mount --rbind /$name /tmp/root/$name
done
load_mlx5
wait_for truth_is $function pages 8192
record report chroot /tmp/root /rdmacost --json
truth $function >card
