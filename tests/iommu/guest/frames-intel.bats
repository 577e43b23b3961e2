#!/usr/bin/env bats
# The walk of VT-d's I/O page tables.

load ../../helpers
load ../../lab/lab
load frames-checks

setup_file() {
	boot_frames intel
}

@test "under lockdown, it finds the frames that the driver noted, and no other" {
	finds_exactly_the_noted_frames
}

@test "each node has the bytes that the driver says" {
	agrees_on_the_nodes
}

@test "a process's pages count once and apart, and huge ones take few lookups" {
	keeps_pinned_pages_apart
}

@test "1,000 walks find no false frame while tables and a job's pages are freed and reused" {
	is_not_misled_by_churn
}
