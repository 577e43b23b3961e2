#!/usr/bin/env bats
# Debian's Slurm on one node with the real mlx5, under cgroup v2 and then v1.
# kernels: 6.12

load ../../helpers
load ../../lab/lab

# Only 8 GiB of firmware pages are critical. Nothing touches them, so they cost this machine little.
setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=4096)
	boot -r 9728 slurm.bash -- "${cards[@]}"
}

@test "a job that registers memory appears under its id" {
	local version id pid
	for version in v2 v1; do
		recorded $version-who
		read -r id pid <"$RECORDS/$version.job"
		json_is "[.owners[] | select(.pid == $pid) | [.job, .step, .registered_bytes]]" \
			"[[\"slurm/$id\",\"0\",$((9 << 20))]]"
		recorded $version-metrics
		same "$(sed -n 's/^rdmacost_cgroup_registered_bytes.*,workload=//p' <<<"$output")" \
			"\"slurm/$id\"} $((9 << 20))"
	done
	grep -q '^0::/.*slurmstepd.scope/job_4101/' "$RECORDS/v2.cgroup"
	grep -q ':freezer:/slurm.*/job_4103/' "$RECORDS/v1.cgroup"
}

@test "a job's memlock is traced to Slurm, and the line for slurm.conf lifts it" {
	recorded propagated
	json_is '.limits[0] | [.name, .limit, .origin]' '["memlock",1048576,"Slurm, for job 4102"]'
	recorded not-propagated
	json_is '.limits[0].unlimited' true
}

@test "a clean node stays up, and the epilog has nothing to say" {
	local name
	for name in v2 v1 ranks; do
		recorded $name
		same "$output" 'idle none'
	done
	recorded clean-log 1
}

@test "two ranks under srun leave two reports" {
	recorded ranks
	json_is '[.hostname, .rank]' '["node",0]' "$RECORDS/ah.4104.node.0"
	json_is '[.hostname, .rank]' '["node",1]' "$RECORDS/ah.4104.node.1"
}

@test "a node with pages left behind drains, with the finding as its reason" {
	recorded left
	same "$output" 'drain rdmacost: firmware-pages-left after job 4106'
}

@test "an administrator's reason stays, and syslog has each finding" {
	recorded drained-before
	same "$output" 'drain a fan is loud'
	recorded log
	same "$output" 'rdmacost-epilog: draining: firmware-pages-left after job 4106
rdmacost-epilog: draining: firmware-pages-left after job 4107'
}
