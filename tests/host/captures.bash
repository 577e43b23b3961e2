# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of captures share.

# shellcheck disable=SC2034
SAMPLES=$SOURCE_DIR/tests/host/samples

# two_ports DIR: 0000:01:00.0 is idle; 0000:01:00.1 has an address and a verbs process.
two_ports() {
	machine "$1"
	mlx5 0000:01:00.0 0 no-carrier
	mlx5 0000:01:00.1 1 carrier 'ctx 1 pid=42' 'qp 8 pid=42 type=RC'
	address "$INDEX" 203.0.113.77/24 203.0.113.0/24
	process 42 trainer 1024 67108864
	put sys/kernel/security/lockdown '[none] integrity confidentiality'
	put proc/meminfo "$(printf '%s: %s kB\n' MemTotal 1048576 MemFree 262144 Active 131072 \
		Inactive 65536 Slab 65536)"
}

# same_report CAPTURE OTHER
same_report() {
	local first second
	first=$(rdmacost --from "$1" --json) && second=$(rdmacost --from "$2" --json) || return
	[ "$first" = "$second" ] || flunk "$1 and $2 differ:" "$(diff <(echo "$first") <(echo "$second"))"
}

# refused FILE CAUSE: one line that names both, status 2, and no report.
refused() {
	run -2 --separate-stderr rdmacost --from "$1"
	same "$output" ""
	# shellcheck disable=SC2154
	same "${#stderr_lines[@]}" 1
	# shellcheck disable=SC2154
	contains "$stderr" "$1: "
	contains "$stderr" "$2"
}

# All that a report says, but for the names and the prose that redaction may change.
judgement() {
	rdmacost --from "$1" --json | jq '
		del(.host.name, .functions[].rdma_devices[].node_guid) |
		(.functions[] | .rdma_devices[].name, .rdma_devices[].ports[].netdev, .netdevs[].name,
			.use.evidence[].text) |= type |
		(.cgroups.largest |= (map((.cgroup, .job) |= type) | sort)) |
		(.findings[] | .text, .fix) |= type'
}

# hides FILE SECRET...
hides() {
	local secret
	for secret in "${@:2}"; do
		! grep -iF -- "$secret" "$1" || flunk "$1 gives away $secret" || return
	done
}

# shows FILE TEXT...
shows() {
	local text
	for text in "${@:2}"; do
		grep -qiF -- "$text" "$1" || flunk "$1 lacks $text" || return
	done
}

# redaction_is_whole PLAIN REDACTED: the same judgement, and every answer that the report asks for.
redaction_is_whole() {
	diff <(judgement "$1") <(judgement "$2")
	same "$(rdmacost snapshot --from "$2" - 2>/dev/null | grep -c ' ENODATA$')" \
		"$(grep -c ' ENODATA$' "$1")"
}

# saved PLUGIN/FILE: takes standard input as that command's output.
saved() {
	mkdir -p "sos/sos_commands/${1%/*}"
	cat >"sos/sos_commands/$1"
}

# switch_listing ACS_FLAGS: lspci -nnvv of a GPU and a NIC below one switch.
switch_listing() {
	local bridge='PCI bridge [0604]: Broadcom / LSI PEX890xx [1000:c030]' port
	printf '%s\n' "15:00.0 $bridge" ' Bus: primary=15, secondary=16, subordinate=19, sec-latency=0' \
		' Capabilities: [40] Express (v2) Root Port (Slot+), MSI 00' ' Kernel driver in use: pcieport' ''
	printf '%s\n' "16:00.0 $bridge" ' Bus: primary=16, secondary=17, subordinate=19, sec-latency=0' \
		' Capabilities: [68] Express (v2) Upstream Port, MSI 00' ' Kernel driver in use: pcieport' ''
	for port in 0 1; do
		printf '%s\n' "17:0$port.0 $bridge" " Bus: primary=17, secondary=$((18 + port)), subordinate=$((18 + port))" \
			' Capabilities: [68] Express (v2) Downstream Port, MSI 00' \
			' Capabilities: [f24 v1] Access Control Services' \
			'  ACSCap: SrcValid+ TransBlk+ ReqRedir+ CmpltRedir+ UpstreamFwd+ EgressCtrl+ DirectTrans+' \
			"  ACSCtl: SrcValid+ TransBlk- $1 DirectTrans-" ' Kernel driver in use: pcieport' ''
	done
	cat <<-'OUTPUT'
		18:00.0 3D controller [0302]: NVIDIA Corporation Device [10de:2330] (rev a1)
		 IOMMU group: 20
		 Kernel driver in use: nvidia

		19:00.0 Ethernet controller [0200]: Mellanox Technologies MT2910 Family [ConnectX-7] [15b3:1021]
		 IOMMU group: 20
		 Capabilities: [9c] MSI-X: Enable+ Count=64 Masked-
		 Kernel driver in use: mlx5_core
	OUTPUT
}
