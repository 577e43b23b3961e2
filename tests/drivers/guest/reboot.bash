# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"
. "$SOURCE_DIR/tests/reclaim/guest/unit.bash"

if [ -n "${UNDER_SYSTEMD:-}" ]; then
	# As udev's own rule would, which the lab masks with the rest.
	load_mlx5
	WAIT_SECONDS=300 wait_for unit_rests
	record rebooted rdmacost --json
	record pages truths pages "$A0" "$A1" "$B0" "$B1"
	record log journalctl -b -o cat -u "$UNIT"
elif [ -e /w/disk.tar ]; then
	tar -C / -xf /w/disk.tar
	start_systemd
else
	setup_spark
	record persisted reclaim --persist --link-wait 2
	save_disk
fi
