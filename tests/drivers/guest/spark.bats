#!/usr/bin/env bats
# kernels: 6.1 6.12 6.17 newest
# Four functions of the real mlx5, two of them unwired.

load checks

setup_file() (
	. "$SOURCE_DIR/tests/lab/cache.bash"
	take_slot
	mapfile -t cards < <(card 1 connectx link=1 link=0 && card 2 connectx link=1 link=0)
	boot -r 1536 spark-swapped.bash -- "${cards[@]}"
	mapfile -t cards < <(spark_cards)
	boot -r 1536 spark.bash -- "${cards[@]}"
)

@test "the report finds the unwired two, and gives counter and rings as a lower bound" {
	recorded release
	echo "# Linux $output" >&3
	recorded report
	valid_json report "$RECORDS/report.out"
	json_is '[.functions[] | (.memory.bytes - (.netdevs[0].ring_bytes // 0)) / 4096]' \
		'[36506,36531,36506,36505]'
	json_is '[.functions[].memory | [.method, .lower_bound]] | unique' "[[\"$PASSIVE_METHOD\",true]]"
	same "$(evidence "$A0" no-link)" 'eth0 is up with no cable'
	same "$(findings_of idle-function)" "$A0 $B0"
	json_is .totals.idle.command 'rdmacost reclaim'
	like_example spark
}

@test "a bare reclaim parks exactly those, and the cards then hold no page for them" {
	done_are reclaim "$A0" "$B0"
	echo "# freed, MiB: $(jq -c '[.steps[].freed_bytes // empty | . / 104857.6 | round / 10]' <<<"$output")" >&3
	json_is '[.steps[] | select(.result == "done") | .freed_bytes > .predicted_low_bytes]' '[true,true]'
	printed pages '0 36531 0 36505'
	recorded parked
	json_is '[.functions[].parked]' '["function",null,"function",null]'
}

@test "so it does with the cables in functions 0" {
	done_are swapped "$A1" "$B1"
	printed swapped-pages '36506 0 36506 0'
}

@test "restore brings them back as they were" {
	done_are restore "$A0" "$B0"
	json_is '[.steps[].differences[]]' '[]'
	printed pages-restored '36506 36531 36506 36505'
}

@test "a port whose cable was pulled is taken only by name, unlike one that was only raised again" {
	done_are pulled "$A0" "$B0"
	guards_are "$B1" had-link
	done_are pulled-named "$B1"
	printed pulled-pages '0 36531 0 0'
}

@test "firmware remembers the pulled cable across a new probe" {
	recorded pulled-rebound
	guards_are "$B1" had-link
}

@test "a link that flaps in the quiet window is noticed" {
	recorded flap 3
	guards_are "$A1" link-flap
}

@test "at boot a netdev that is down is raised and parked, unless it has gained a cable" {
	done_are boot "$A0"
	contains "$(jq -c '.steps[1].guards' <<<"$output")" '"carrier"'
	printed boot-pages '0 36531 36506 36505'
}

@test "the driver left nothing behind, and the kernel has no complaint" {
	printed leaked '0 0 0 0'
	nothing_complained
}
