#!/usr/bin/env bats
# kernels: 6.12

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -i intel rxe.bash
}

@test "each kind of object is created and destroyed on every device" {
	for case in mr:reg_mr,dereg_mr pd:alloc_pd,dealloc_pd ah:create_ah,destroy_ah \
		qp:create_qp,destroy_qp cq:create_cq,destroy_cq; do
		recorded "${case%:*}"
		json_is '[.phases[].name] | join(",")' "${case#*:}"
		json_is '[.phases[] | [.calls, .total_calls, .errors]]' '[[60,120,0],[60,120,0]]'
		json_is '[.phases[1].devices[].name]' '["rxe0","rxe1","rxe2"]'
		json_is '[.hosts[0].devices[].driver] | unique' '["rxe"]'
	done
	valid_json bench "$RECORDS"/{mr,pd,ah,qp,cq,sweep,delay}.out
}

@test "a netdev names the device on it" {
	recorded by-netdev
	json_is '[.phases[0].devices[].name]' '["rxe1"]'
}

@test "a PCI address names its device, and the IOMMU's mode is recorded" {
	recorded by-address
	json_is '.hosts[0].devices[] | "\(.name) \(.pci) \(.iommu_domain)"' \
		"rxe3 0000:00:08.0 $(<"$RECORDS/domain")"
}

@test "no device, a wrong name and low limits are named before the start" {
	recorded no-device 1
	contains "$stderr" "no RDMA device"
	recorded wrong-name 2
	contains "$stderr" "no RDMA device 'rxe9'; libibverbs lists rxe0, rxe1, rxe2"
	recorded max-ah 1
	contains "$stderr" "rxe0 has a limit of 32767 (max_ah), but its workers need 2 x 20000"
	recorded no-huge-pages 1
	contains "$stderr" "vm.nr_hugepages"
}

@test "the memlock check draws the line where the kernel does" {
	recorded memlock 1
	contains "$stderr" "pins 68.0 KiB, but the memlock limit (RLIMIT_MEMLOCK, ulimit -l) is 64.0 KiB"
	recorded memlock-fits
	json_is '[.phases[0].errors, (.hosts[0] | .memlock_bytes, .memlock_applies)]' '[0,65536,true]'
}

@test "a sweep covers sizes, huge pages and untouched memory" {
	recorded sweep
	json_is '[.phases[].region] | unique | length' 8
	json_is '[.phases[] | .errors == 0 and .seconds_per_gib > 0] | unique' '[true]'
	json_is '.hosts[0].variables.RDMAV_HUGEPAGES_SAFE' 1
}

@test "a delay on one device is flagged on that device" {
	recorded delay
	json_is '.phases[0] | [.verdict, .slowest]' '["unfair","rxe1"]'
}

@test "a worker that dies ends the run with its cause" {
	recorded die 1
	contains "$stderr" "on rxe2 was killed by signal 9"
}

@test "a device that others use needs --yes, and its neighbour does not" {
	recorded busy 3
	contains "$stderr" "rxe0 is in use: rdmacost-bench (pid"
	recorded busy-yes
	recorded beside-busy
}

@test "Ctrl-C leaves no process, no object and no file" {
	recorded interrupted 130
	recorded processes 1
	lacks "$(<"$RECORDS/during.out")" "$(<"$RECORDS/idle.out")"
	same "$(<"$RECORDS/after.out")" "$(<"$RECORDS/idle.out")"
	same "$(find "$RECORDS" -name '*never*')" ""
}

@test "mlx4's fair scan is found in the module's BTF, and is unknown without the module" {
	recorded btf
	same "$output" $'member present=1\nmember present=0\nunknown'
	recorded btf-unloaded
	same "$output" unknown
}
