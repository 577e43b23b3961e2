# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Judges what provoke_all of causes-common.bash left.
# shellcheck disable=SC2154

load ../../helpers
load ../../lab/lab

# failures_of DEVICE PROVOKED: sets $output to the failures of that one process.
failures_of() {
	local pid
	recorded causes
	pid=$(awk -v name="$1 $2" '$1 " " $2 == name { print $3 }' <<<"$output")
	output=$(jq -c "[.failures[] | select(.pid == ${pid:?})]" "$RECORDS/causes.json")
}

# named DEVICE...: each row of the standard input is what was provoked, and then the cause, the
# verb, the errno and a part of the explanation that it must get.
named() {
	local provoked cause verb errno text device
	while read -r provoked cause verb errno text; do
		for device; do
			echo "$provoked on $device"
			failures_of "$device" "$provoked"
			json_is '.[] | [.cause, .verb, .errno_name, .device] | join(" ")' \
				"$cause $verb $errno $device"
			contains "$(jq -r '.[].text' <<<"$output")" "${text//DEVICE/$device}"
		done
	done
}

causes_are_named() {
	named rxe0 mlx5 <<-'ROWS'
		memlock        memlock       reg_mr      ENOMEM      of 6.0 MiB: memlock is 8.0 MiB, 3.0 MiB pinned. The limit comes from a shell's ulimit
		memlock-zero   memlock       reg_mr      EPERM       memlock is 0 B
		memory-cgroup  memory-cgroup reg_mr      ENOMEM      the cgroup /memory has used all its 32.0 MiB
		cgroup-objects rdma-cgroup   alloc_pd    EAGAIN      the cgroup /objects-DEVICE allows 10 objects on DEVICE
		cgroup-handles rdma-cgroup   get_context EAGAIN      the cgroup /handles-DEVICE allows 2 open contexts
		map-count-fork map-count     madvise     EAGAIN      has 500 mappings, and vm.max_map_count is 500
		pin-unmapped   bad-address   reg_mr      EFAULT      20.0 KiB into the buffer, is not mapped
		pin-read-only  bad-address   reg_mr      EFAULT      is read-only, and write access was asked for
		pin-no-access  bad-address   reg_mr      EFAULT      is mapped with no access
		pin-short-file bad-address   reg_mr      EFAULT      4.0 KiB into the buffer, lies beyond the end of its file
		pin-gpu        gpu-memory    reg_mr      EFAULT      of the file nvidia0
		gid-empty      gid           create_ah   ENODATA     GID index 99 of DEVICE port 1 is empty
		gid-empty-qp   gid           modify_qp   ENODATA     GID index 99 of DEVICE port 1 is empty
		gid-family     gid           create_ah   EINVAL      is IPv6, and the peer's, 19
		no-route       route         create_ah   ENETUNREACH to 2001:db8::1
		no-neighbour   route         create_ah   ETIMEDOUT   .77 nor a gateway
		max-cqe        device-limit  create_cq   EINVAL      the max_cqe of DEVICE is
	ROWS
	named rxe0 <<-'ROWS'
		no-grh          gid           create_ah EINVAL is_global is 0
		max-qp-wr       device-limit  create_qp EINVAL 1048577 send requests, and the max_qp_wr of rxe0 is 1048576
		max-ah          device-limit  create_ah EINVAL Its max_ah is 32767
		kernel-memory   kernel-memory create_qp ENOMEM queues of 1048576 sends
		map-count-queue map-count     mmap      ENOMEM vm.max_map_count is 500
		killed          memory-cgroup reg_mr    EINTR  and the process was killed
	ROWS
	named mlx5 <<-'ROWS'
		memlock-queue memlock  create_cq ENOMEM 0 B pinned, and its queue takes 16.0 MiB
		firmware      firmware alloc_pd  ENOMEM refused ALLOC_PD with status 0x8 (limits exceeded), syndrome 0x1ab
	ROWS
	nothing_is_lost causes.json
}
