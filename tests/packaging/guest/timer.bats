#!/usr/bin/env bats
# The shipped timer under systemd, on a host with a parked function.
# kernels: 6.12

load ../../helpers
load ../../lab/lab
load ../../report/servers

setup_file() {
	use_prometheus
	boot timer.bash
}

@test "the timer writes metrics that node_exporter's user can read" {
	recorded reclaim
	recorded parked
	contains "$output" 'rdmacost_function_parked{function="0000:00:0b.0",mode="function"} 1'
	contains "$output" 'rdmacost_function_came_back{function="0000:00:0b.0"} 0'
	contains "$output" 'rdmacost_function_verdict{function="0000:00:0b.1",scope="rdma",verdict="idle"} 1'
	promtool check metrics <<<"$output"
	recorded files
	same "$output" rdmacost.prom
}

@test "a function that is bound behind rdmacost's back has come back" {
	recorded came-back
	contains "$output" 'rdmacost_function_parked{function="0000:00:0b.0",mode="function"} 0'
	contains "$output" 'rdmacost_function_came_back{function="0000:00:0b.0"} 1'
}
