rdmacost-diff(1)

# NAME

rdmacost-diff - compare two hosts, boots or runs, or find the odd hosts of a fleet

# SYNOPSIS

*rdmacost diff* [_OPTION_...] _A_ _B_ [_FILE_...]

# DESCRIPTION

Each file is a report saved with *--json*, or anything that *--from* reads: a
snapshot, a sysfs tree, a sosreport or a paste. They may be mixed. One may be *-*, which
is standard input. JSON and whatever comes through a pipe may be up to 64 MiB.
An archive must be a file. JSON is also refused if it has so many values that it
would take over 512 MiB of memory, if a DMA trace has over 4096 devices, if a
trace of verbs has over 16384 totals or firmware commands, or if a
benchmark's phases have over 131072 in all.

With two files, it lists what differs in _B_: the kernel, and each function's
hardware, driver, firmware, RDMA device names, ports, the index of their RoCE v2
IPv4 GIDs, counts of objects, use, memory and findings. Two saved results
of *rdmacost bench*, *rdmacost trace verbs* or *rdmacost trace dma* are compared too.

With more, it groups the hosts that are alike, names the odd ones and totals
what the fleet could get back. Hosts are alike if their settings are equal and
no gap wider than the tolerance parts their memory. Host names, PCI slots and
running jobs do not count. A group is odd if a larger one exists, and it has one
host or at most a quarter as many as the largest. Each group is held against the
usual group that is nearest to it.

Jobs make counts differ, so one only sets a host apart if it is at least twice,
and 1,000 above, those of all other hosts with the same settings. Up to one host
in 20 can stand out together. A count or a GID index that a report lacks is like
any other.

Among three or more files, one that cannot be read is named and skipped.

# OPTIONS

*--tolerance* _N_
	Memory within _N_ percent of the smaller figure is alike, and between two
	files so are counts. The default is 5. With 0, every byte counts.

*-a*, *--all*
	List every group, host and difference. Odd hosts are always named, and the
	JSON is never cut short.

*--format* table|json, *--json*
	The table may change between versions. The JSON's keys do not.

*--write* _FILE_
	Replace _FILE_ atomically with the result.

# EXIT STATUS

0 if the files were compared, whether or not they differ; 1 if a file was skipped
or the result could not be written; 2 for bad usage, if one of only two files is
bad, or if all are.

# EXAMPLES

Before and after a reboot:

	sudo rdmacost snapshot before.snapshot

	sudo rdmacost --json | rdmacost diff before.snapshot -

Two hosts, without saving anything:

	rdmacost diff <(ssh root@a rdmacost --json) <(ssh root@b rdmacost --json)

The files of a fleet's odd hosts:

	rdmacost diff --json reports/\*.json | jq -r '.outliers[].source'

# SEE ALSO

*rdmacost*(1), *rdmacost-report*(1), *rdmacost-snapshot*(1), *rdmacost-bench*(1),
*rdmacost-trace*(1)
