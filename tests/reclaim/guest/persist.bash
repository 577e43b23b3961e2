# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/common.bash"
. "$SOURCE_DIR/tests/reclaim/guest/unit.bash"

MOVED=0000:00:0c.0

rescan() {
	echo 1 >"$PCI/$1/remove"
	echo 1 >/sys/bus/pci/rescan
}

# look NAME: once the unit has had its say.
look() {
	WAIT_SECONDS=300 wait_for unit_rests
	attempt "$1" rdmacost --json
	record "$1-log" journalctl -b -o cat -u $UNIT
}

at_boot() {
	rdmacost reclaim --json --boot --window 0.1
}

# As after a boot: bound, admin-down, and with nothing in /run.
come_back() {
	rm -f /run/rdmacost/journal
	rescan $F0
}

# Without systemd, running by hand what the unit would run.
first_boot() {
	record persisted reclaim --persist --link-wait 1 $F0
	come_back
	attempt came-back rdmacost --json

	echo 'quiet rdmacost=off' >/tmp/cmdline
	mount --bind /tmp/cmdline /proc/cmdline
	attempt switched-off at_boot
	umount /proc/cmdline

	# Killed with the netdev raised, and later with the attempt begun.
	KILL_AFTER=2 "$RDMACOST_BUILD/tests/reclaim/rdmacost-killable" reclaim --boot --window 0.1 || true
	record raised cat /sys/class/net/wn0/flags
	attempt killed-raised-restore rdmacost restore --all
	record persisted reclaim --persist --link-wait 1 $F0
	come_back
	KILL_AFTER=5 "$RDMACOST_BUILD/tests/reclaim/rdmacost-killable" reclaim --boot --window 0.1 || true
	come_back
	attempt never-finished at_boot
	rdmacost restore --all

	# A rule for a whole driver, as an image carries it.
	rdmacost reclaim --emit /tmp/image --rdma-only --driver weightnic
	cp -r /tmp/image/etc /
	attempt by-rule at_boot
	attempt by-rule-restore rdmacost restore $F1
	attempt by-rule-again at_boot
	rdmacost restore --all

	reclaim --persist --link-wait 1 $F0
	reclaim --persist --rdma-only $F1
	save_disk

	# The function at the new address has the same MAC.
	come_back
	echo >$PCI/$MOVED/driver_override
	ip link set wn0 name other
	echo $MOVED >/sys/bus/pci/drivers_probe
	attempt twins at_boot
	echo 1 >$PCI/$F0/remove
	echo 1 >$PCI/$MOVED/remove
	attempt no-match at_boot
}

second_boot() {
	look rebooted
	rescan $F0
	echo weightnic.rdma.89 >/sys/bus/auxiliary/drivers_probe
	look rescanned
	set_weightnic cabled=3
	rescan $F0
	look cabled
}

third_boot() {
	look moved
	record restored rdmacost restore --json --all
	rescan $MOVED
	look gone
	record files find /etc/rdmacost /etc/udev /etc/systemd /run/rdmacost/journal -type f
}

read -r round </w/round
if [ -n "${UNDER_SYSTEMD:-}" ]; then
	"${round}_boot"
	exit
fi

case $round in
first) echo absent >$PCI/$MOVED/driver_override ;;
third) echo absent >$PCI/$F0/driver_override ;;
esac
load_weightnic page_mib=2 slab_mib=0 vmalloc_mib=0 dma_mib=2
if [ "$round" = first ]; then
	first_boot
else
	tar -C / -xf /w/disk.tar
	start_systemd
fi
