# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/lab/drivers.bash"

function=0000:01:00.0

load_mlx5
wait_for truth_is $function pages 8192
wait_for rdma_of $function >/dev/null
# Without the counter, in debugfs and in sysfs, only BPF can give a figure.
/boot/busybox umount /sys/kernel/debug
/boot/busybox mount --bind /dev/null "$PCI/$function"/infiniband/*/fw_pages
cp -a root /tmp/
for name in proc sys dev; do
	mkdir /tmp/root/$name
	/boot/busybox mount --rbind /$name /tmp/root/$name
done
record report chroot /tmp/root /rdmacost --json
truth $function >card
