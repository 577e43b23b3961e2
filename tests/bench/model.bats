#!/usr/bin/env bats
# What needs no device: the options, the model and diff.

load ../helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# table_of MEAN...: the means of mlx4_1 and on, with only the keys that every result has.
table_of() {
	jq -n '{schema: 1, kind: "bench", phases: [{name: "dereg_mr", devices:
		[$ARGS.positional | to_entries[] | {name: "mlx4_\(.key + 1)", mean_ms: .value}]}]}' \
		--jsonargs "$@"
}

@test "the fixed scan is called unfair, in the first line, and labelled a model" {
	run -0 --separate-stderr rdmacost bench mr --model fixed
	[[ ${lines[0]} =~ ^'Unfair (model): slowest over fastest is 1.33, vf'[4-7]' over vf'[0-3] ]]
	contains "$output" "A model in virtual time, not a measurement"
	contains "$output" "DEVICE WORKERS MEAN CALLS/S P50 P99 P99.9 MAX"
	lacks "$output" "Calls by latency"
	run -0 --separate-stderr rdmacost bench mr --model fixed -v
	contains "$output" "Calls by latency"
}

@test "the rotating scan is cleared" {
	run -0 --separate-stderr rdmacost bench qp --model rotating --procs 500 --count 100 --json
	json_is '[.method, .verdict, .phases[0].name, .phases[0].calls]' '["model","fair","create_qp",50000]'
}

@test "without a turnaround even the fixed scan is fair" {
	run -0 --separate-stderr rdmacost bench mr --model fixed --turnaround 0 --vfs 70 --count 50 --json
	json_is '[.verdict, (.phases[0].devices | length)]' '["fair",70]'
}

@test "one run can neither convict nor clear, and one device cannot be judged" {
	run -0 --separate-stderr rdmacost bench mr --model fixed --runs 1
	contains "${lines[0]}" Inconclusive
	run -0 --separate-stderr rdmacost bench mr --model rotating --runs 1
	contains "${lines[0]}" Inconclusive
	run -0 --separate-stderr rdmacost bench mr --model fixed --vfs 1
	contains "${lines[0]}" "No verdict"
}

@test "a seed decides the result" {
	same "$(rdmacost bench mr --model fixed --seed 7)" "$(rdmacost bench mr --model fixed --seed 7)"
	[ "$(rdmacost bench mr --model fixed --json --seed 7 | jq .phases)" != \
		"$(rdmacost bench mr --model fixed --json --seed 8 | jq .phases)" ]
}

@test "charts fall back to ASCII, and fit the page" {
	LC_ALL=C rdmacost bench mr --model fixed -v >chart
	grep -q '####' chart
	LC_ALL=C run -1 grep -E '[^ -~]|.{81}' chart
}

@test "the model works without the benchmark executables" {
	cp "$RDMACOST_BUILD/rdmacost" alone
	./alone bench pd --model fixed >/dev/null
	run -1 ./alone bench pd
	contains "$output" "rdmacost-bench is not installed"
	run -1 grep -E 'ibverbs|libmpi' <(ldd alone)
}

@test "bad options are named" {
	while IFS='|' read -r options message; do
		read -ra words <<<"$options"
		run -2 rdmacost bench "${words[@]}"
		contains "$output" "$message"
	done <<-'CASES'
		|name what to measure
		srq|not 'srq'
		mr rxe0|name devices with --device
		mr --procs 0|--procs takes a whole number
		mr --count 1e3|--count takes a whole number
		mr --size 2M..4K|--size takes sizes
		mr --size 4K,|--size takes sizes
		mr --size 1..1T --touch yes,no|64 combinations at most
		mr --pages big|--pages takes small, huge or small,huge
		qp --size 4K|are for 'bench mr'
		mr --model fair|fixed or rotating
		mr --model fixed --device rxe0|--model has no device
		mr --model fixed --procs 7|8 VFs need as many workers
		mr --seed 3|need --model
		mr --mpi --procs 4|each rank is a worker
	CASES
}

@test "diff gives the VF fairness case's 1.78 and 1.04" {
	table_of 142.818 142.793 143.247 143.230 107.204 107.516 184.195 190.618 >before.json
	table_of 116.408 116.434 116.488 116.679 112.017 112.032 112.083 115.089 >after.json
	run -0 rdmacost diff before.json after.json
	contains "$output" "Spread before: 1.78, mlx4_8 over mlx4_5"
	contains "$output" "Spread after: 1.04, mlx4_4 over mlx4_5: inconclusive"
	contains "$output" "mlx4_8 190.618 - 115.089 - -39.6% -"
}

@test "diff of two runs has intervals, and names what differs" {
	rdmacost bench mr --model fixed --json --write before.json
	rdmacost bench mr --model rotating --vfs 9 --json --write after.json
	rdmacost diff before.json after.json --json --write diff.json
	json_is '.phases[1] | [.before.verdict, .after.verdict]' '["unfair","fair"]' diff.json
	json_is '.phases[0].devices[0] | .change_interval.low < .change_percent and
		.change_percent < .change_interval.high' true diff.json
	json_is '.phases[0].devices[8] | [.name, .before, .change_percent]' '["vf8",null,null]' diff.json
	json_is '[.conditions[].name]' '["procs","model scan","model vfs"]' diff.json
	valid_json bench before.json after.json "$BATS_TEST_DIRNAME/samples/bench-1.json"
	valid_json diff-bench diff.json
}

@test "diff's intervals are Welch's, and stop at -100%" {
	table_of 0 0 | jq '.phases[0].devices[].runs_ms = [9, 10, 11]' >before.json
	jq '.phases[0].devices |= [.[0] + {runs_ms: [19, 20, 21]}, .[1] + {runs_ms: [1, 2, 27]}]' \
		before.json >after.json
	run -0 rdmacost diff before.json after.json
	contains "$output" "mlx4_1 10.000 2.484 20.000 2.484 +100.0% +77.3% to +122.7%"
	contains "$output" "+0.0% -100.0% to"
}

@test "a small spread with a wide interval is not fair" {
	table_of 0 0 | jq '.phases[0].devices |= [.[0] + {runs_ms: [6, 10, 14]}, .[1] + {runs_ms: [14, 11, 7]}]' >noisy.json
	run -0 rdmacost diff noisy.json noisy.json --json
	json_is '.phases[0].after | [.spread < 1.1, .verdict]' '[true,"inconclusive"]'
}

@test "each PF's VFs are judged apart, and a PF against nothing" {
	while read -r peers expected; do
		table_of 1 4 4 9 9 | jq --argjson peers "$peers" '.phases[0].devices |= (to_entries |
			map(.value + {peers: $peers[.key], runs_ms: [.value.mean_ms, .value.mean_ms]}))' >result.json
		run -0 rdmacost diff result.json result.json --json
		json_is '.phases[0].after | [.verdict, .peers, .spread * 100] | join(",")' "$expected"
	done <<-'CASES'
		[null,"a","a","b","b"] fair,a,100
		[null,"a","b","b",null] unfair,b,225
		["a","b","b","a","c"] unfair,a,900
		[null,null,null,"a","b"] unknown,,900
	CASES
}

@test "a result that names no peers takes the other's, so its PF makes it no worse" {
	local edit expected
	table_of 1 4 4 | jq '.phases[0].devices[] |= . + {runs_ms: [.mean_ms, .mean_ms]}' >old.json
	jq '.phases[0].devices |= [.[0] + {peers: null}, .[1:][] + {peers: "VFs"}]' old.json >new.json
	while IFS='|' read -r edit expected; do
		jq "$edit" old.json >edited.json
		run -0 rdmacost diff edited.json new.json --json
		json_is '.phases[0] | [.before.verdict, .after.verdict] | join(",")' "$expected,fair"
		run -0 rdmacost diff new.json edited.json --json
		json_is '.phases[0].after.verdict' "$expected"
	done <<-'CASES'
		.|fair
		.phases[0].devices[2].runs_ms = [8, 8]|unfair
		.phases[0].devices += [{name: "more", runs_ms: [9, 9]}]|unfair
	CASES
}

@test "a result of schema 1 still opens" {
	run -0 rdmacost diff "$BATS_TEST_DIRNAME"/samples/bench-1.json{,} --json
	json_is '.phases[0] | [.after.verdict, .after.slowest, .devices[1].change_percent]' '["unfair","rxe1",0]'
}

@test "diff names what is wrong with a result" {
	table_of 1 2 >good.json
	while IFS='|' read -r edit message; do
		jq "$edit" good.json >bad.json
		run -2 rdmacost diff good.json bad.json
		contains "$output" "$message"
	done <<-'CASES'
		.phases = []|bad.json: a bench result has from 1 to 128 phases
		.phases[0].devices = 3|phases[0] needs a name and devices
		.phases[0].devices[1].mean_ms = "2"|phases[0].devices[1] needs a mean_ms above zero
		.phases[0].devices[1].runs_ms = [1, -1]|needs times above zero
		.phases[0].devices[1].runs_ms = [1, 2]|another number of runs
		.phases[0].devices[1].name = "mlx4_1"|the name of an earlier device
		.phases[0].devices[1].peers = 1|phases[0].devices[1] needs a text or null as its peers
		.phases[0].name = "create_qp"|no phase in common
	CASES
}
