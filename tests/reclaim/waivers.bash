# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# For the host and the guest.

WAIVABLE=(rdma-process rdma-kernel-user rdma-open-file rdma-storage rdma-shared rdma-hidden
	rdma-users-unknown rdma-listener port-active port-cabled carrier address route master upper
	namespace vfs subfunctions lag multiport socket-direct switchdev nvswitch dpu-host ptp
	clock-owner fwctl vdpa xdp tc packet-socket netconsole
	passed-through netdev-hidden namespaces-unknown function-unknown admin-down had-link link-flap
	virtual-function no-identity)

# waive_all_but GUARD: sets OTHERS to the option, so that no test passes for the wrong reason.
waive_all_but() {
	local guard list=''
	for guard in "${WAIVABLE[@]}"; do
		[ "$guard" = "$1" ] || list+=,$guard
	done
	export OTHERS=--allow=${list#,}
}
