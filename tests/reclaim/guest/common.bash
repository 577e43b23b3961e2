# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the scenarios in this folder share.

. "$SOURCE_DIR/tests/reclaim/waivers.bash"

export F0=0000:00:0b.0 F1=0000:00:0b.1 PCI=/sys/bus/pci/devices

# All that a run could change. It starts no program, because those are slow here.
state() {
	local file value
	for file in "$PCI"/0000:00:0b.?/{driver,weightnic.rdma.*/driver,infiniband/*} \
		/etc/{rdmacost,udev/rules.d,systemd/system}/* /run/rdmacost/journal \
		/var/lib/rdmacost/attempts; do
		[ ! -e "$file" ] || echo "$file"
	done
	for file in "$PCI"/0000:00:0b.?/{driver_override,net/*/{flags,mtu}}; do
		if [ -e "$file" ]; then
			read -r value <"$file"
			echo "$file $value"
		fi
	done
}

# attempt NAME COMMAND...: records it, and the state around it as NAME.before and NAME.after.
attempt() {
	state >"/w/$1.before"
	record "$@"
	state >"/w/$1.after"
}

reclaim() {
	rdmacost reclaim --json --yes --window 0.1 "$@"
}

is_bound() {
	[ -e "$PCI/$1/driver" ]
}

is_unbound() {
	! is_bound "$1"
}

journal_says() {
	grep -q "phase=$1" /run/rdmacost/journal
}
