# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/common.bash"

TEXTFILE=/var/lib/prometheus/node-exporter/rdmacost.prom

if [ -z "${UNDER_SYSTEMD:-}" ]; then
	load_weightnic
	ip link set wn0 up
	ip link set wn1 up
	mkdir -p /etc/systemd/system ${TEXTFILE%/*}
	cp "$SOURCE_DIR/packaging/systemd/rdmacost-metrics.timer" /etc/systemd/system/
	sed "s|^ExecStart=\"[^\"]*\"|ExecStart=\"$RDMACOST_BUILD/rdmacost\"|" \
		"$RDMACOST_BUILD/packaging/rdmacost-metrics.service" >/etc/systemd/system/rdmacost-metrics.service
	start_systemd
	return
fi

is_due_again() {
	[ "$(systemctl show -P SubState rdmacost-metrics.timer)" = waiting ]
}

udevadm settle
record reclaim reclaim "$F0"
systemctl enable --now rdmacost-metrics.timer
wait_for test -e $TEXTFILE
record parked as_nobody cat $TEXTFILE
wait_for is_due_again

echo >"$PCI/$F0/driver_override"
echo "$F0" >/sys/bus/pci/drivers/weightnic/bind
systemctl start rdmacost-metrics.service
record came-back as_nobody cat $TEXTFILE
record files ls ${TEXTFILE%/*}
