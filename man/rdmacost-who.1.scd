rdmacost-who(1)

# NAME

rdmacost-who - show who holds registered memory and RDMA objects

# SYNOPSIS

*rdmacost who* [_DEVICE_...] [_OPTION_...]

# DESCRIPTION

Lists the owners of RDMA objects, largest first, each with its Slurm job, its
Kubernetes pod and container, or its systemd unit. Threads count as their process.
Kernel modules are left to *rdmacost-report*(1). Without root it shows the caller's
own processes. A device that was moved into another network namespace, as into a pod,
is shown with its function: mlx5_2@0000:3b:00.2.

Three figures differ:

*REGISTERED*
	The sum of the regions' lengths, from RDMA netlink. Regions that the kernel
	marks as on demand are shown apart.

*PINNED*
	VmPin, which memlock limits. It has the queues too, counts a page each time
	that it is registered, and leaves out a GPU's memory.

*RESIDENT*
	The host pages in the cards' I/O page tables that a cgroup pays for, each
	once. It needs root and a translating IOMMU.

Notes below the table point out memory that is registered many times over, memory
that is pinned yet in no process's RSS, and the processes that keep alive what an
ended one left.

A figure that cannot be seen is *?*, and a lower bound starts with *>=*. At most
32,768 regions of a device are listed, and its QPs only if it has at most 1,024.

A _DEVICE_ is a PCI address, an RDMA device or a netdev, and stands for its whole
function. VmPin is always that of the whole process.

# OPTIONS

*--by* process|job|cgroup|user|device
	What a row is. The default is a process. A job may have many cgroups, as
	Slurm gives each task one. A cgroup outside any job is a row by job too.

*-o*, *--output* _LIST_
	The table's columns; *+*_LIST_ adds to the default ones. *--help* lists them.

*-n*, *--noheadings*
	Print the table's rows and nothing else.

*--list-qps*
	List CQs and QPs even on a kernel where that can crash a device's teardown.

*--from* _PATH_, *--example* _NAME_
	Read a snapshot, a sosreport or a built-in example.

*--format* table|json, *--json*
	The format. JSON has every figure, whatever the columns.

*--write* _FILE_
	Replace _FILE_ atomically with the result.

# EXIT STATUS

0 if it has printed a result, 1 if that cannot be written, 2 for bad usage or input.

# EXAMPLES

Which job has pinned the most, and how much that really is:

	sudo rdmacost who --by job

The processes on one card, for a script:

	sudo rdmacost who mlx5_0 -n -o pid,uid,job

# SEE ALSO

*rdmacost*(1), *rdmacost-report*(1), *rdmacost-watch*(1), *rdmacost-why*(1)
