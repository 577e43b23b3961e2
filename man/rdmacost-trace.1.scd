rdmacost-trace(1)

# NAME

rdmacost-trace - trace verbs, DMA mappings, or the kernel memory that a command leaves allocated

# SYNOPSIS

*rdmacost trace verbs* [*--pid* _PID_ | *--cgroup* _PATH_] [_OPTION_...] [*--* _COMMAND_...]++
*rdmacost trace dma* [_OPTION_...] [*--* _COMMAND_...]++
*rdmacost trace alloc* [_OPTION_...] [*--* _COMMAND_...]

# DESCRIPTION

*trace verbs* profiles the verbs and rdma_cm calls that enter the kernel: calls,
errors, bytes and times, by process, device and verb. It watches _COMMAND_ and
its children, or else the host, unless *--pid* or *--cgroup* says otherwise.
Beside that it gives each mlx5 function's firmware commands, from the whole host,
with the wait in the queue apart from firmware's own time.

*trace dma* counts each device's scatter-list mappings: entries in and out, bytes
and failures, and the time to map and to unmap. *rdmacost diff* sets two results
of either, saved with *--json*, side by side.

*trace alloc* shows the kernel memory that was taken during the trace and is
still held, by module and by stack. That covers pages, slab, vmalloc and coherent
DMA, but not the page cache or the memory of processes. After _COMMAND_ it waits
until memory is steady; see *--linger*.

*trace dma* and *trace alloc* watch the whole host, not only _COMMAND_. All three
count in the kernel with BPF, and print how many events they lost; that count can
be too high. They need root and Linux 5.17 with BTF, and work under integrity
lockdown. *trace verbs* also needs tracefs.

A trace ends with _COMMAND_, after *--seconds*, or at SIGINT, SIGTERM or SIGHUP,
whichever comes first. The result is then printed, and nothing stays attached.
Signals are passed on to _COMMAND_, which is always waited for. With a _COMMAND_,
standard output is the command's and results go to standard error or *--write*.

# OPTIONS

*--seconds* _N_
	Stop tracing after _N_ seconds at the latest.

*--format* table|json, *--json*
	The table may change between versions. The JSON's keys do not.

*--write* _FILE_
	Replace _FILE_ atomically with the result.

*--events*
	For *trace verbs* and *trace dma*.
	Also print one line for each call, never to the *--write* file. With *--json*
	these are JSON lines, and a result that follows them is one too.

## trace verbs

*--pid* _PID_
	Trace only this process and its descendants, until it ends at the latest.

*--cgroup* _PATH_
	Trace only this cgroup of version 2, and those below it. _PATH_ is its
	folder, or its name in _/proc/PID/cgroup_.

*--histogram* _VERB_
	Draw the times of this verb. The default is the one that took the most time.
	The JSON has every histogram.

*-v*, *--verbose*
	List the verbs of every process, and every firmware command.

## trace dma

*--device* _DEVICE_
	Trace only this PCI address, RDMA device, netdev, disk or platform device. It
	may be repeated.

*--callers*
	Also group by the calling function.

## trace alloc

*--top* _N_
	List the _N_ largest stacks. The default is 5. Every owner is always listed.

*--module* _NAME_
	List only that owner's stacks.

*-v*, *--verbose*
	Print each listed stack whole. The default is one line for each, with the
	function that allocated. The JSON always has whole stacks.

*--linger* _N_
	After _COMMAND_, go on until memory has been steady for _N_ seconds, and for 15
	times _N_ at most. The default is 1. Raise it for a driver that starts late, as
	irdma does on i40e, or that takes long. A note says if memory had not settled.

# ENVIRONMENT

*RDMACOST_BPF_DEBUG*
	If set, libbpf's messages and the verifier's log go to standard error.

# EXIT STATUS

0 if done, 1 if BPF is unavailable, 2 for bad usage. With a _COMMAND_ the status
is the command's, but 125 if rdmacost failed, 126 if the command cannot be run
and 127 if it was not found.

# EXAMPLES

Where a job's start-up time goes:

	sudo rdmacost trace verbs -- ./solver

Who maps for this NIC, and how long it takes:

	sudo rdmacost trace dma --device mlx4_0 --callers --seconds 10

What loading a driver costs:

	sudo rdmacost trace alloc --linger 5 -- modprobe irdma

# SEE ALSO

*rdmacost*(1), *rdmacost-why*(1), *rdmacost-iommu*(1), *rdmacost-pages*(1), *rdmacost-diff*(1)
