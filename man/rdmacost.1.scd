rdmacost(1)

# NAME

rdmacost - show what RDMA NICs cost a Linux host, and get it back safely

# SYNOPSIS

*rdmacost* [_COMMAND_] [_OPTION_...]

# COMMANDS

Each has a page of its own, such as *rdmacost-reclaim*(1). With no command,
*report* runs.

*report*
	Memory, users and findings for each function.

*who*
	Who holds registered memory and RDMA objects.

*why*
	Why a verb failed, and how near a process is to each limit.

*snapshot*
	Record a host, for *--from* on any machine.

*reclaim*, *restore*
	Park idle functions or only their RDMA part, and undo it.

*measure*
	Weigh a function by parking and restoring it.

*watch*
	Show growth over time.

*pages*
	Sum a page_owner, allocinfo or vmallocinfo dump by owner.

*iommu*
	Explain DMA translation and decode IOMMU registers.

*trace*
	Trace verbs, DMA mappings, or what a command leaves allocated.

*bench*
	Measure control-path latency and fairness between devices.

*ah*
	Count or share a program's address handles.

*diff*
	Compare hosts, boots, benchmark runs or traces.

# OPTIONS

Every command takes these.

*--format* *table*|*json*
	The form of the result. The report adds *prometheus*.

*--json*
	Short for *--format json*. Sizes are integer bytes and unknown is *null*.
	Each document has a JSON Schema, and keeps its keys in later versions.

*--write* _FILE_
	Replace _FILE_ atomically with the result. It keeps its mode and owner.
	_/dev/stdout_, _/dev/stderr_, a device or a pipe is written to instead.

*-h*, *--help*, *-V*, *--version*
	Show the options, or the version.

Results go to standard output, progress and errors to standard error. With
*--* _COMMAND_, standard output is that command's, and results go to standard
error or *--write*.

# EXIT STATUS

*0*
	Done.

*1*
	Failed.

*2*
	Bad usage or input.

*3*
	Refused by a guard.

*4*
	A finding reached *--fail-on*.

*5*
	Needs a person: a stuck unbind or a failed rollback.

With *--* _COMMAND_ the status is that command's, and rdmacost's own failures
are 125 to 127, as in *env*(1).

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, no colour is used. Only a terminal ever gets any.

# FILES

_/run/rdmacost_
	The lock and the journal.

_/etc/rdmacost_
	What stays parked across boots, and the site's policy.

_/var/lib/rdmacost_
	Measurements.

# EXAMPLES

See a report without RDMA hardware:

	rdmacost --example spark

Park the idle functions for good, unless a peer stops answering:

	sudo rdmacost reclaim --persist --ping 192.168.100.2

# SEE ALSO

*rdmacost-ids*(7), *rdma*(8), *devlink*(8), *lspci*(8)
