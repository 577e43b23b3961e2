# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

ALL=("$A0" "$A1" "$B0" "$B1")

pull() {
	knob "$1" link=0
	ip address flush dev "$(netdev_of "$1")"
	wait_for port_is "$1" DOWN
}

setup_spark
record release uname -r
record report rdmacost --json
record reclaim reclaim
record pages truths pages "${ALL[@]}"
record parked rdmacost --json
record restore rdmacost restore --json --all
record pages-restored truths pages "${ALL[@]}"

# Each raising adds to the carrier counts, as the pulling of a cable does.
for _ in 1 2; do
	ip link set "$(netdev_of "$A0")" down
	raise "$A0"
done
pull "$B1"
record pulled reclaim
record pulled-named reclaim "$B1"
record pulled-pages truths pages "${ALL[@]}"
rdmacost restore --all >/dev/null 2>&1
record pulled-rebound plan

# As the unit finds them after a boot: bound, and admin-down.
come_back() {
	rm /run/rdmacost/journal
	for function in "$A0" "$B0"; do
		echo >"$PCI/$function/driver_override"
		echo "$function" >/sys/bus/pci/drivers_probe
	done
}
reclaim --persist --link-wait 1 >/dev/null 2>&1
come_back
knob "$B0" link=1
record boot rdmacost reclaim --json --boot --window 0.1
record boot-pages truths pages "${ALL[@]}"
record leaked truths leaked "${ALL[@]}"
record_complaints
