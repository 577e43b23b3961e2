# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
CGROUPS=/sys/fs/cgroup
POD=5f2c1d9e-7b3a-4c8e-9d21-6a0e4b7c3f18
# It registers 2 MiB, says how that went, and stays either way.
JOB=(/bin/sh -c "$RDMACOST_BUILD/tests/drivers/hold-verbs rxe0 0 2 2>&1 || exec tail -f /dev/null")

has_settled() {
	[ -s /tmp/said ] && job=$(pgrep -x "$(grep -q ibv_ /tmp/said && echo tail || echo hold-verbs)")
}

# look_at NAME COMMAND...: the command starts the job. NAME.said gets what came of registering.
look_at() {
	: >/tmp/said
	{ "${@:2}" || true; } >/tmp/said &
	wait_for has_settled
	record "$1" rdmacost why --json --pid "$job"
	cp /tmp/said "/w/$1.said"
	kill -KILL "$job"
	pkill -KILL -fx "${JOB[*]}" || true
	pkill -KILL -x tail || true
	wait $!
}

# advised NAME PATTERN: that part of the fix.
advised() {
	jq -r '.limits[0].fix' "/w/$1.out" | grep -oP -- "$2"
}

# pod UID CAPABILITIES: as a CRI runtime starts a container, with no ambient set and no rlimit.
pod() {
	jq --arg cgroup "/kubepods/pod$POD/$(printf 'c%.0s' {1..64})" --argjson uid "$1" --argjson added "$2" '
		.root = {path: "/image"} | .linux = {cgroupsPath: $cgroup, namespaces: [{type: "mount"}, {type: "pid"}],
			resources: {devices: [{allow: true, access: "rwm"}]}} | del(.hostname) |
		.mounts = [.mounts[0], (("/usr", "/sys", "/dev", env.RDMACOST_BUILD) |
			{source: ., destination: ., options: ["rbind"]})] |
		.process += {terminal: false, args: $ARGS.positional, user: {uid: $uid, gid: 0}, rlimits: [],
			capabilities: ($added | map("CAP_" + .) | {bounding: ., effective: ., permitted: .})}' \
		--args -- "${JOB[@]}" </tmp/config.json >/tmp/pod/config.json
	runc run --no-pivot --bundle /tmp/pod pod
}

container() {
	podman --storage-driver vfs --cgroup-manager cgroupfs --events-backend none --runtime runc run --rm \
		--network host --log-driver none -v /usr:/usr -v "$RDMACOST_BUILD:$RDMACOST_BUILD" \
		--device /dev/infiniband/uverbs0 "$@" --rootfs /image "${JOB[@]}"
}

# under LIMIT COMMAND...
under() (
	ulimit -l "$1"
	"${@:2}"
)

mount -t cgroup2 none $CGROUPS
setup_rxe
chmod 666 /dev/infiniband/uverbs*
mkdir -p /image/etc /tmp/pod /etc/{pam.d,security,containers}
cp -a /bin /lib /lib64 /image/
cp -a /etc/libibverbs.d /image/etc/

printf '%s\n' 'auth sufficient pam_rootok.so' 'account required pam_permit.so' \
	'session required pam_limits.so' >/etc/pam.d/su
echo '* - memlock 1024' >/etc/security/limits.conf
look_at login su nobody -c "${JOB[2]}"
advised login 'USER[^`]*' | sed s/USER/nobody/ >>/etc/security/limits.conf
look_at login-raised su nobody -c "${JOB[2]}"

# The guest's root is an initramfs, which cannot be pivoted away from.
printf '[engine]\nno_pivot_root = true\n' >/etc/containers/containers.conf
look_at container under 1024 container
look_at container-raised under 1024 container "$(advised container '--ulimit')" "$(advised container 'memlock=-?\d+')"

runc spec --bundle /tmp
look_at pod under 1024 pod 0 '[]'
capability=$(advised pod '[A-Z]+_[A-Z]+')
look_at pod-capable under 1024 pod 0 "[\"$capability\"]"
look_at pod-unprivileged under 1024 pod 65534 "[\"$capability\"]"
look_at pod-raised under unlimited pod 65534 '[]'
