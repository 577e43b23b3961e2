#!/usr/bin/env bats
# kernels: 6.12
# The Spark, booted twice with one disk: the second time with real systemd and udev.

load checks

setup_file() (
	. "$SOURCE_DIR/tests/lab/cache.bash"
	take_slot
	mapfile -t cards < <(spark_cards)
	boot -r 1536 reboot.bash -- "${cards[@]}"
	boot -r 1536 reboot.bash -- "${cards[@]}"
)

@test "what --persist has parked is parked again after a reboot" {
	done_are persisted "$A0" "$B0"
	recorded rebooted
	json_is '[.functions[].parked]' '["function",null,"function",null]' || flunk "$(<"$RECORDS/log.out")"
	printed pages '0 36531 0 36505'
}
