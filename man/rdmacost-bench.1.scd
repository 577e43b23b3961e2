rdmacost-bench(1)

# NAME

rdmacost-bench - time the RDMA control path, and judge its fairness across a PF's VFs

# SYNOPSIS

*rdmacost bench* *mr*|*ah*|*qp*|*cq*|*pd* [_OPTION_...]

# DESCRIPTION

Worker processes, spread over the RDMA devices, each create objects of one kind,
meet at a barrier, and destroy them. A worker's clock stops before the barrier.
No packet is sent.

For each device and phase the result gives a worker's mean time, calls a second,
and the 50th, 99th and 99.9th percentile and the maximum of single calls. The
*spread* is the slowest device's mean over the fastest's.

Only peers are compared: the VFs of one PF, its subfunctions, or software devices
of one driver. In guests, mlx4's or mlx5's VFs of one PCI ID are taken to share
their hidden PF. A PF is shown without a verdict. The verdict, of the worst set
of peers, is

*fair*
	The spread is 1.10 at most, and its 95% interval over the runs ends by 1.20.

*unfair*
	It is above 1.10, and its interval lies above 1.

*inconclusive*
	The noise allows neither, or there was only one run.

*unknown*
	No two devices are peers, or calls failed.

The load falls on firmware that all users of a NIC share. A device needs *--yes*
if it, its PF or a VF of that PF is in use, or if its users cannot be seen, as
without root.

The table may change between releases; the JSON does not.

# OPTIONS

*--procs* _N_
	Workers, up to 65536. The default is 4 for each device.

*--count* _N_
	Objects for each worker, up to 10000000. The default is 500.

*--runs* _N_
	Repeats, up to 100, each with new workers in a rotated launch order. The
	default is 5.

*--device* _NAME_
	An RDMA device, a PCI address or a netdev. Repeat it, or separate names with
	commas. The default is every device.

*-y*, *--yes*
	Run on a device that others may be using.

*--mpi*
	Be one worker of a job started by *mpirun*(1) or *srun*(1). A host's ranks
	are spread over its devices, and rank 0 gives the result. It fails if the
	launcher started several tasks and MPI sees a world of one.

*-v*, *--verbose*
	Add a histogram of each phase's latencies. A sweep of several sizes or kinds
	of memory prints one summary; this adds a table by device for each of its
	phases. The JSON always has all of it.

*--size* _SIZES_
	Of a memory region: *64K*, a list such as *4K,2M*, or a range such as
	*4K..1G*, which doubles. The default is 4K.

*--pages* *small*|*huge*|*small,huge*
	Huge pages come from the pool of *vm.nr_hugepages*. The default is small.

*--touch* *yes*|*no*|*yes,no*
	With yes, the default, a worker registers one buffer that it has written
	to, again and again. With no, each region has fresh pages, which the call
	faults in. Sizes, pages and touch may make 64 combinations.

*--model* *fixed*|*rotating*
	Use no device, but a model of a PF's command channel in virtual time. Each
	pass over the pending VFs starts at VF 0, or one past the last pass's start.

*--vfs* _N_, *--turnaround* _X_, *--seed* _N_
	The model's VFs (8, up to 256), the service times that pass before a VF can
	post again (1.5), and the seed of its jitter (1).

*--format* *table*|*json*, *--json*, *--write* _FILE_
	As in *rdmacost*(1). *rdmacost-diff*(1) compares two JSON results.

# EXIT STATUS

0 whatever the verdict. 1 if there is no device, a limit is too low, a worker
died or a call failed; after failed calls the result is still given. 2 for bad
usage or a wrong device name. 3 if a device needs *--yes*.

# EXAMPLES

The same experiment before and after a change:

```
rdmacost bench mr --procs 500 --count 500 --json --write before.json
rdmacost bench mr --procs 500 --count 500 --json --write after.json
rdmacost diff before.json after.json
```

Seconds per GiB:

```
rdmacost bench mr --procs 1 --count 8 --size 1M..256M --touch yes,no
```

VFs in different virtual machines, four ranks on each, as an ordinary user:

```
mpirun -N 4 --hostfile vms rdmacost bench mr --mpi --yes
srun --mpi=pmix -K --ntasks-per-node=4 rdmacost bench mr --mpi --yes --json --write result.json
```

# SEE ALSO

*rdmacost*(1), *rdmacost-diff*(1), *ibv_reg_mr*(3)
