# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# For scenarios that boot again with what --persist wrote.

UNIT=rdmacost-reclaim.service

save_disk() {
	tar -C / -cf /w/disk.tar etc/{rdmacost,udev,systemd} var/lib/rdmacost
}

unit_rests() {
	[ ! -L /run/systemd/units/invocation:$UNIT ] && udevadm settle &&
		[ -z "$(systemctl list-jobs --no-legend $UNIT)" ]
}
