# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

ALL=(0000:01:00.{0..3})

links() {
	ip -4 -brief address
	cat "$PCI"/0000:01:00.?/net/*/{ifindex,carrier,carrier_changes}
}

# leave_free MIB: until /ballast is unmounted.
leave_free() {
	local available
	available=$(awk '$1 == "MemAvailable:" { kib = $2 } $1 == "count:" { kib += 4 * $2 }
		END { print int(kib / 1024) }' /proc/meminfo /proc/zoneinfo)
	mkdir -p /ballast
	mount -t tmpfs -o size=100% ballast /ballast
	fallocate -l $((available - $1))M /ballast/file
}

knob "$A1" segments=40
setup_edge_box
record links links
record tables truths table_bytes "${ALL[@]}"
record report rdmacost --json
record reclaim reclaim --rdma-only --driver irdma
record links-parked links
record tables-parked truths table_bytes "${ALL[@]}"
record parked rdmacost --json
record parked-text rdmacost

knob "$A0" segments=2
record failed rdmacost restore --json --timeout 10 "$A0"
record failed-journal cat /run/rdmacost/journal
record failed-report rdmacost --json
knob "$A0" segments=128
record retried rdmacost restore --json "$A0"
record retried-tables truths table_bytes "$A0"

leave_free 140
record no-room rdmacost restore --json 0000:01:00.2
record no-room-tables truths table_bytes "${ALL[@]}"
record room-for-less rdmacost restore --json "$A1"
umount /ballast
# An entry that overstates the need, as one does whose driver had leaked.
sed -i '/pci=0000:01:00.2/s/ bytes=[0-9]*/ bytes=99999999999/' /run/rdmacost/journal
record overstated rdmacost restore --json --all
record waived rdmacost restore --json --all --allow no-room
record links-restored links

# A budget counts from the next open on, so measure's own is the one that fails.
knob "$A1" segments=2
record measure rdmacost measure --json --yes --rdma-only --timeout 10 --rounds 1 "$A1"
knob "$A1" segments=40
record after-measure rdmacost restore --json --all

# An open that fails with no run of ours behind it.
aux=$(basename "$PCI/$A0"/i40e.iwarp.*)
echo "$aux" >"$PCI/$A0/$aux/driver/unbind"
knob "$A0" segments=2
echo "$aux" >/sys/bus/auxiliary/drivers_probe
record unopened rdmacost --json
record unopened-plan plan --rdma-only "$A0"

# The route for a build with no auxiliary device, which a capture without that device stands for.
rdmacost snapshot - 2>/dev/null | sed 's/i40e\.iwarp\./hidden/g' >/tmp/no-aux
record no-aux rdmacost --json --from /tmp/no-aux
obey_finding unload no-aux rdma-unused
record links-unloaded links
record tables-unloaded truths table_bytes "${ALL[@]}"
record unloaded rdmacost --json
record_complaints
