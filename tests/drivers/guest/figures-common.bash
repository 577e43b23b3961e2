# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# For scenarios that set the report's figure for $A0 beside what an unbind frees.
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

# look NAME: a report that no measurement speaks in.
look() {
	rm -f /var/lib/rdmacost/measurements
	record "$1" rdmacost --json
}

# look_bare NAME: the same, as with a driver that was built out of tree.
look_bare() {
	mkdir -p /tmp/btf
	[ -f /tmp/btf/vmlinux ] || cp /sys/kernel/btf/vmlinux /tmp/btf/
	mount --bind /tmp/btf /sys/kernel/btf
	look "$1"
	umount /sys/kernel/btf
}

# bring_up MTU
bring_up() {
	ip link set "$(netdev_of "$A0")" mtu "$1" up
	wait_for_key_caches
}

slab_kib() {
	sed -n 's/^Slab: *\([0-9]*\) kB/\1/p' /proc/meminfo
}

# weigh NAME: it ends with the function parked.
weigh() {
	look "$1"
	record "$1-slab-bound" slab_kib
	record "$1-freed" reclaim --timeout 300 "$A0"
	record "$1-slab-parked" slab_kib
}
