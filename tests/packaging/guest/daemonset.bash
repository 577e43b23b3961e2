# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# /w/bundles has a folder with a config.json for each container, and /w/folders the manifest's hostPaths.
. "$SOURCE_DIR/tests/lab/drivers.bash"

UNWIRED=0000:01:00.0 USED=0000:01:00.1 PARKED=0000:02:00.0 MEASURED=0000:02:00.1
POD=/sys/fs/cgroup/kubepods/burstable/pod5f2c1d9e-7b3a-4c8e-9d21-6a0e4b7c3f18/$(printf 'c%.0s' {1..64})
TEXTFILES=$(head -n 1 /w/folders)

# The guest's root is an initramfs, which cannot be pivoted away from.
container() {
	runc run --no-pivot --bundle "/w/bundles/$1" "${@:2}" "$1"
}

mount -t cgroup2 cgroup /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
modprobe configfs
mount -t configfs config /sys/kernel/config
xargs mkdir -p /image "$POD" </w/folders
cp -a /bin /lib /lib64 /image/
# node_exporter's own user has it.
chown nobody "$TEXTFILES"

# A node with something to show for each thing that the manifest grants.
load_mlx5
raise $UNWIRED
raise $USED 192.168.102.1/24
record measure rdmacost measure --yes --window 0.1 $MEASURED
record reclaim rdmacost reclaim --yes --window 0.1 $PARKED
printf '%s\n' "keep $UNWIRED" 'ignore mlx5-prof-sel' >/etc/rdmacost/policy
# A network namespace that only a socket keeps alive.
# shellcheck disable=SC2016 # for the inner shell
unshare --net bash -ec 'nsenter --target 1 --net ip link set "$0" netns $$
	ip link set lo up
	exec nsenter --target 1 --net sleep inf 3<>/dev/udp/127.0.0.1/9' "$(netdev_of $MEASURED)" &
wait_for file_is /proc/$!/comm sleep
wait_for_key_caches
chmod 666 /dev/infiniband/uverbs*
(
	echo $BASHPID >"$POD/cgroup.procs"
	ulimit -l unlimited
	exec setpriv --reuid=65534 "$RDMACOST_BUILD/tests/drivers/hold-verbs" "$(rdma_of $USED)" 1 9
) >/tmp/held &
wait_for test -s /tmp/held

record host rdmacost --format prometheus
container shipped --detach >/w/shipped.log 2>&1
wait_for test -e "$TEXTFILES/rdmacost.prom"
record shipped as_nobody cat "$TEXTFILES/rdmacost.prom"
runc kill --all shipped KILL
wait_for runc delete shipped

for name in /w/bundles/{whole,without-*,from-host}; do
	record "${name##*/}" container "${name##*/}"
done
record service unshare --mount --cgroup setpriv --bounding-set=-net_admin rdmacost snapshot -

# A mount of the node's, which the container does not have.
mkdir /lustre
mount -t tmpfs 192.0.2.9@o2ib:/scratch /lustre
record mounted container whole
