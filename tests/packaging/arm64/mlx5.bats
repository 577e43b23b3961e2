#!/usr/bin/env bats
# The real mlx5 with 16 KiB pages, of which it lends firmware 4 KiB at a time. One slot that firmware
# keeps holds the whole page, and the driver's counter does not show that.

load ../../helpers
load ../../lab/lab

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=8192,scatter=1)
	"$BATS_TEST_DIRNAME/guest" "$BATS_TEST_DIRNAME/mlx5.bash" "$RECORDS" "${cards[@]}" 3>&-
}

# agrees_with_card NAME: leaves the card's figures in $held and $lent.
agrees_with_card() {
	local memory='.functions[] | select(.pci == "0000:01:00.0").memory'
	recorded "$1"
	held=$(($(sed -n 's/^host_pages_16k=//p' "$RECORDS/$1.truth") * 16384))
	lent=$(($(sed -n 's/^pages=//p' "$RECORDS/$1.truth") * 4096))
	echo "# $1: $held bytes held for $lent lent, slack $((held - lent))" >&3
	json_is .host.page_size 16384
	json_is "$memory | [.method, .bytes]" "[\"driver-tables\",$held]"
	json_is "[$memory.parts[] | select(.name == \"slack\").bytes] | add // 0" $((held - lent))
	json_is "$memory.parts[] | select(.name == \"own\").bytes" "$lent"
}

@test "while firmware has only taken pages, there is no slack" {
	agrees_with_card grown
	same "$held" "$lent"
}

@test "after a scattered return, the driver tables give the host pages and their slack exactly" {
	agrees_with_card shrunk
	[ $((held - lent)) -gt $((lent / 2)) ]
}
