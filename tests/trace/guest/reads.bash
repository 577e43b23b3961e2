# For scenarios: the reads of the NFS/RDMA case, on the emulated NVMe disk.

setup_disk() {
	echo 1 >/proc/sys/vm/nr_hugepages
	modprobe nvme
	wait_for test -b /dev/nvme0n1
	# Opening waits for the partition scan, whose reads must not be in a trace.
	"$RDMACOST_BUILD/tests/trace/scatter" /dev/nvme0n1 1 1
	cat >/tmp/reads <<-READS
		#!/bin/sh -e
		"$RDMACOST_BUILD/tests/trace/scatter" /dev/nvme0n1 30 40
		"$RDMACOST_BUILD/tests/trace/scatter" /dev/nvme0n1 4 20
	READS
	chmod +x /tmp/reads
}
