#!/usr/bin/env bats
# kernels: 6.12

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -r 2048 scale.bash
}

@test "500 workers register 500 regions on eight devices, and leave nothing" {
	recorded full
	json_is '[.phases[] | [.name, .calls, .errors]]' '[["reg_mr",250000,0],["dereg_mr",250000,0]]'
	json_is '[.phases[0].devices[].workers]' '[63,63,63,63,62,62,62,62]'
	contains "$(<"$RECORDS/after.out")" "rxe7: pd"
	same "$(<"$RECORDS/after.out")" "$(<"$RECORDS/idle.out")"
}

@test "MPI gathers one result from two network namespaces, by host and device" {
	[ -x "$RDMACOST_BUILD/src/bench/programs/rdmacost-bench-mpi" ] || skip "built without MPI"
	recorded mpi
	json_is '[.phases[0].devices[] | "\(.host) \(.name) \(.calls)"] | join(", ")' \
		'left rxe0 20, left rxe1 20, right rxe2 20, right rxe3 20'
	json_is '.phases[0] | [.verdict, .slowest]' '["unfair","right:rxe3"]'
	same "$(<"$RECORDS/after-mpi.out")" "$(<"$RECORDS/idle.out")"
	valid_json bench "$RECORDS"/{mpi,full}.out
}
