# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

VF=0000:01:00.2

# look NAME FUNCTION: the report, a snapshot, and the plans of both actions.
look() {
	record "$1" rdmacost --json
	rdmacost snapshot "/w/$1.snapshot" >/dev/null
	record "$1-whole" plan "$2"
	record "$1-rdma" plan --rdma-only "$2"
}

has_aux() {
	compgen -G "$PCI/$1/mlx5_core.$2.*/driver"
}

load_mlx5

knob "$A0" vf-pages=8192 vf-step=100
echo 2 >"$PCI/$A0/sriov_numvfs"
wait_for truth_is "$A0" vf_pages $((8192 + 8292))
look vfs "$A0"
record vf-diagnosis devlink health diagnose "pci/$A0" reporter vnic
record vfs-as-nobody as_nobody rdmacost --json
record vf-pages truth "$A0" vf_pages
record vf-bare plan
record vf-reclaim reclaim "$VF"
record vf-restore rdmacost restore --json "$VF"
echo 0 >"$PCI/$A0/sriov_numvfs"
record vfs-undone plan "$A0"

modprobe bonding max_bonds=0
ip link add bond0 type bond mode active-backup
for function in "$A0" "$A1"; do ip link set "$(netdev_of "$function")" master bond0; done
wait_for file_is "/sys/kernel/debug/mlx5/$A1/lag/state" active
wait_for test -e /sys/class/infiniband/mlx5_bond_0
look lag "$A1"
ip link delete bond0
wait_for has_aux "$A1" rdma
wait_for file_is "/sys/kernel/debug/mlx5/$A1/lag/state" disabled
record lag-undone plan "$A1"

devlink dev eswitch set "pci/$A0" mode switchdev
look switchdev "$A0"
# With no driver here, as when a guest has them.
echo 0 >"$PCI/$A0/sriov_drivers_autoprobe"
echo 2 >"$PCI/$A0/sriov_numvfs"
wait_for truth_is "$A0" vf_pages $((8192 + 8292))
rdmacost snapshot --redact /w/guests.snapshot >/dev/null
echo 0 >"$PCI/$A0/sriov_numvfs"
devlink dev eswitch set "pci/$A0" mode legacy
record switchdev-undone plan "$A0"

modprobe ib_ipoib
rebind "$A0" infiniband=1
rebind "$A1" infiniband=1 link=1
ip link set "$(netdev_of "$A1")" mtu 1400 up
look infiniband "$A1"
record polling reclaim
rdmacost restore --all >/dev/null 2>&1
record ipoib-reclaim reclaim --rdma-only "$A1"
record ipoib-gone netdev_of "$A1"
record ipoib-restore rdmacost restore --json --all
record ipoib-back cat "$PCI/$A1"/net/*/{flags,mtu}

rebind "$A0" nvswitch=1
look nvswitch "$A0"
record_complaints
