rdmacost-report(1)

# NAME

rdmacost-report - show what each RDMA function costs and who uses it

# SYNOPSIS

*rdmacost* [*report*] [_DEVICE_...] [_OPTION_...]

# DESCRIPTION

Lists every PCI function that has an RDMA device or an RDMA auxiliary device,
and every function of mlx4, mlx5, i40e, ice, idpf, bnxt_en, qede, efa and hfi1.
Each has its memory, the method behind that figure, and two verdicts:
is RDMA in use, and is the function in use. Findings follow, worst first. The
last lines say how much is held, how much can come back, and by which command.

It changes nothing. What it cannot see is *unknown*, never zero or *idle*.
Without root it says what root would add.

A _DEVICE_ is a PCI address, an RDMA device or a netdev. Naming some limits the
rows, findings and totals to them and their VFs.

The table may change between versions; the JSON only gains keys.

# METHODS

The first of these that has a figure is shown, and *-v* has the others. *>=*
marks a lower bound. An I/O page table gives way to a method below it that has
found more.

*measured*
	What an unbind gave back, while nothing has changed since.

*iommu-table*
	The host pages in the function's I/O page table, less those of processes.
	It works for any driver, and needs root and a translating IOMMU.

*combined*
	The driver's tables, else its counter, plus the receive rings. It needs
	Linux 6.8.

*driver-tables*
	The bookkeeping of irdma, mlx5, mlx4 or bnxt. It needs root.

*counter*
	mlx5's firmware pages.

*estimate*
	A range of public figures. It enters no sum of known bytes.

# OPTIONS

*--from* _PATH_
	Read a snapshot, a tree that holds _sys/_, a copy of
	_/sys/class/infiniband_, a tar archive of either, a sosreport, or the pasted
	output of *rdma link*, *ibv_devinfo*, *ibstat* or *lspci -vv*. *-* is standard
	input. A report saved with *--json*, of up to 64 MiB, is shown with its
	verdicts as they were drawn.

*--example* *spark*|*edge-box*
	Read a built-in reconstruction of a public case.

*--fail-on* *info*|*warning*|*critical*|_ID_
	Exit with status 4 if a finding is at least that severe, or has that id of
	*rdmacost-ids*(7). An id counts even if it is ignored. May repeat, or take
	several with commas between.

*--ignore* _ID_
	Leave out the findings with that id, but for their number. May repeat, or
	take ids with commas between.

*--list-qps*
	Where a verdict needs a device's QPs, list them even on a kernel that can
	crash if the device is torn down meanwhile. Without it that verdict is
	unknown, and in the metrics it is so on any kernel. Do not give it to a
	timer.

*-o*, *--output* _LIST_
	The table's columns, with commas between. A leading *+* adds to the
	default ones. *--help* lists them.

*-a*, *--all*
	List every VF and subfunction. By default more than four fold into one
	line, with their strongest verdicts and the sum of their memory.

*-n*, *--noheadings*
	Print the table's rows, unfolded, and nothing else.

*-v*, *--verbose*
	Add all that is known, for a bug report, and the shares of the host's
	memory. Explain the findings of severity *info*, which are otherwise only
	named.

*--format* *table*|*json*|*prometheus*, *--json*, *--write* _FILE_
	See *rdmacost*(1).

# METRICS

*--format prometheus* prints gauges for node_exporter's textfile collector:
each function's memory and verdicts, each device's object counts and limits,
the findings, and registered and pinned bytes by cgroup. The 64 largest cgroups
have series of their own, and the rest are summed as *cgroup="other"*. They are
of the whole host, whatever _DEVICE_ is named. An unknown figure has no sample.

# SITE POLICY

_/etc/rdmacost/policy_ holds lines of these kinds, in up to 64 KiB. Spaces or
commas part the words, and *#* starts a comment.

*keep* _DEVICE_|*driver=*_NAME_|*all* ...
	The RDMA of these functions is needed. Parking them is never advised, and
	*rdmacost-reclaim*(1) and *rdmacost-measure*(1) refuse them, whatever is
	waived. So it is for the PF of a kept VF, and for functions that share a
	device with a kept one.

	A _DEVICE_ that is not on the host may have been renamed. All functions are
	then treated as kept, and the finding *policy-unmatched* says so. A known
	driver need not be there.

*ignore* _ID_ ...
	As *--ignore*.

*version 1*
	Optional.

With a bad line, or if the file cannot be read, the report is printed with the
finding *policy-error* and no advice to park. The status is then 2, unless
*--fail-on* gives 4.

# EXAMPLES

Report on this host:

	sudo rdmacost

List the idle functions:

	sudo rdmacost --json | jq -r '.functions[] | select(.use.function == "idle").pci'

Look at a customer's machine:

	rdmacost --from sosreport-node7.tar.xz -v

# SEE ALSO

*rdmacost*(1), *rdmacost-snapshot*(1), *rdmacost-reclaim*(1), *rdmacost-ids*(7)
