# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/figures-common.bash"

load_mlx5
bring_up 1500
look before-job
"$RDMACOST_BUILD/tests/drivers/hold-verbs" "$(rdma_of "$A0")" 0 64 >/tmp/job &
job=$!
wait_for file_is /tmp/job 64
look with-job
kill $job
wait $job || true
weigh translated-1500

rdmacost restore --all --timeout 300 >/dev/null
bring_up 9000
look_bare bare
record snapshot rdmacost snapshot --redact -
record replayed rdmacost --json --from snapshot.out
record unprivileged as_nobody rdmacost --json
weigh translated-9000

echo identity >"$PCI/$A0/iommu_group/type"
rdmacost restore --all --timeout 300 >/dev/null
bring_up 9000
if [ "$LAB_KERNEL" = 6.1 ]; then
	look passed-9000
	record_complaints
	exit
fi
look rings
ethtool -L "$(netdev_of "$A0")" combined 1
look one-channel
ethtool -L "$(netdev_of "$A0")" combined 2
obey_finding halve rings rings
look halved
ethtool -G "$(netdev_of "$A0")" rx 1024
look_bare passed-bare
weigh passed-9000

rdmacost restore --all --timeout 300 >/dev/null
bring_up 1500
weigh passed-1500
record_complaints
