#!/usr/bin/env bats
# The DaemonSet's container under runc, on the real mlx5: as shipped, and less each thing in turn.

load ../../helpers
load ../../lab/lab

MANIFEST=$SOURCE_DIR/packaging/kubernetes/daemonset.yaml

# All that the manifest grants, but for the folder that it writes to.
grants() {
	yq -r '.spec.template.spec | (to_entries[] | select(.key | startswith("host")).key),
		(.containers[0] | "CAP_" + .securityContext.capabilities.add[],
		(.volumeMounts[] | select(.readOnly).mountPath))' "$MANIFEST"
}

# bundle NAME WITHOUT [COMMAND...]: WITHOUT has a word for each thing to leave out.
bundle() {
	mkdir -p "$RECORDS/bundles/$1"
	jq --argjson without "$(jq -nc '$ARGS.positional[0] / " "' --args "$2")" \
		--slurpfile seccomp /usr/share/containers/seccomp.json -f "$BATS_TEST_DIRNAME/../oci-config.jq" \
		--args -- "${@:3}" <"$RECORDS/manifest.json" >"$RECORDS/bundles/$1/config.json"
}

setup_file() {
	local cards grant config=$RECORDS/bundles/from-host/config.json
	mkdir -p "$RECORDS"
	yq . "$MANIFEST" >"$RECORDS/manifest.json"
	jq -r '.spec.template.spec.volumes[].hostPath.path' "$RECORDS/manifest.json" >"$RECORDS/folders"
	bundle shipped ''
	bundle whole '' rdmacost snapshot -
	for grant in $(grants); do
		bundle "without-${grant//\//_}" "$grant" rdmacost snapshot -
	done
	bundle from-host "$(grants | xargs)" rdmacost --from /host
	jq '.mounts += [{source: "/sys", destination: "/host/sys", options: ["rbind", "ro"]}]' \
		"$config" >"$config.new"
	mv "$config.new" "$config"
	mapfile -t cards < <(card 1 connectx pages=2048 pages=2048,link=1 && card 2 connectx pages=4096 pages=4096)
	boot -i intel daemonset.bash -- "${cards[@]}"
}

# The samples, but for those that any new process moves.
steady() {
	grep -vE '^(#|rdmacost_host_)'
}

# replayed OPTION...: the report from the snapshot last recorded.
replayed() {
	rdmacost --from - "$@" <<<"$output"
}

@test "the pod writes the metrics that the node itself gives, for node_exporter's user to read" {
	recorded host
	local host=$output
	contains "$host" 'rdmacost_function_verdict{function="0000:01:00.0",scope="function",verdict="idle"} 1'
	contains "$host" 'rdmacost_function_rdma_processes{function="0000:01:00.1"} 1'
	contains "$host" 'rdmacost_shared_table_bytes{functions="0000:01:00.0,0000:01:00.1"}'
	contains "$host" 'rdmacost_function_parked{function="0000:02:00.0",mode="function"} 1'
	contains "$host" 'rdmacost_function_memory_bytes{function="0000:02:00.1",method="measured"}'
	recorded shipped
	diff <(steady <<<"$host") <(steady <<<"$output")
	diff <(grep -o '^rdmacost_host_[^ ]*' <<<"$host") <(grep -o '^rdmacost_host_[^ ]*' <<<"$output")
	same "$(<"$RECORDS/shipped.log")" ''
}

@test "from its own cgroup namespace it names another pod by the node's path" {
	recorded shipped
	local uid=5f2c1d9e-7b3a-4c8e-9d21-6a0e4b7c3f18 cgroup
	cgroup=/kubepods/burstable/pod$uid/$(printf 'c%.0s' {1..64})
	contains "$output" "rdmacost_cgroup_registered_bytes{cgroup=\"$cgroup\",workload=\"pod/$uid\"} $((9 << 20))"
}

@test "a container that lacks one thing names it, in each format" {
	local grant lacks
	for grant in $(grants); do
		recorded "without-${grant//\//_}"
		lacks=$grant
		[ "$grant" != /sys/kernel ] || lacks=$(echo /sys/kernel/{config,debug,security})
		same "$(replayed --json | jq -r '.host.container_lacks | join(" ")')" "$lacks"
		contains "$(replayed)" "(this container lacks ${lacks// /, })"
		contains "$(replayed --format prometheus)" "rdmacost_container_lacks{what=\"${lacks%% *}\"} 1"
	done
}

@test "where what it lacks could hide a user, nothing is idle" {
	local grant
	for grant in $(grants | grep -vx /var/lib/rdmacost); do
		recorded "without-${grant//\//_}"
		same "$grant $(replayed --json | jq -c '[.functions[] | select(.parked | not).use |
			.rdma, .function | select(. == "idle")]')" "$grant []"
	done
}

# The container is replayed as if it were a host, so that only what it could not read counts.
@test "each thing that the manifest grants is needed for the node's metrics" {
	local grant host
	recorded host
	host=$(steady <<<"$output")
	as_host() {
		sed '/^| system /s/container=1/container=0/; /^| system /s/ lacks=[^ ]*//' <<<"$output" |
			rdmacost --from - --format prometheus | steady
	}
	recorded whole
	diff <(echo "$host") <(as_host)
	for grant in $(grants); do
		recorded "without-${grant//\//_}"
		[ "$(as_host)" != "$host" ] || flunk "$grant makes no difference"
	done
}

@test "the node's mounts count, though the container does not have them" {
	recorded mounted
	contains "$(replayed -v)" 'mount /lustre'
}

@test "a service with private mounts is no container" {
	recorded service
	contains "$output" 'container=0 complete=1'
}

@test "--from /host says what is needed" {
	recorded from-host
	lacks "$output" 'partial capture'
	contains "$output" "From a running host's files, mounted in a container."
	contains "$output" '--from reads files alone, so leave it out; this container lacks hostPID, hostNetwork,'
	contains "$output" 'hostNetwork, CAP_DAC_OVERRIDE, CAP_NET_ADMIN, CAP_SYS_ADMIN, CAP_SYS_PTRACE'
	lacks "$output" idle
}
