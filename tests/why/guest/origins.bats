#!/usr/bin/env bats
# The fixes for memlock, with the real pam_limits, podman and runc, for a job on soft-RoCE.
# kernels: 6.12

load ../../helpers
load ../../lab/lab

setup_file() {
	boot origins.bash
}

# is_refused NAME ORIGIN
is_refused() {
	recorded "$1"
	contains "$(<"$RECORDS/$1.said")" 'ibv_reg_mr: Cannot allocate memory'
	json_is '.limits[0] | [.name, .limit, .tight]' '["memlock",1048576,true]'
	contains "$(jq -r '.limits[0].origin' <<<"$output")" "$2"
}

registers() {
	recorded "$1"
	same "$(<"$RECORDS/$1.said")" 2
	json_is '.limits[0].tight' false
}

@test "a login's limit is traced to pam_limits, and the line for limits.conf lifts it" {
	is_refused login pam_limits
	registers login-raised
}

@test "a container's limit is traced to it, and the option lifts it" {
	is_refused container 'the container '
	registers container-raised
}

@test "a pod's limit is traced to its runtime, and raising that lifts it" {
	is_refused pod 'runtime of pod 5f2c1d9e'
	registers pod-raised
}

@test "the capability helps only a pod that runs as root, and the fix says so" {
	registers pod-capable
	is_refused pod-unprivileged 'runtime of pod 5f2c1d9e'
	contains "$output" 'runs as root'
}
