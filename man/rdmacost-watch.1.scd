rdmacost-watch(1)

# NAME

rdmacost-watch - show how each function's or owner's memory grows

# SYNOPSIS

*rdmacost watch* [_OPTION_...] [_DEVICE_...]

# DESCRIPTION

Samples each RDMA function's memory until it is interrupted. It shows the growth
since the first sample, the rate over the last 60, and a sparkline of those. On a
terminal it redraws a table. Otherwise it writes one line of JSON for each sample.

The figure is the driver's counter, or else its tables. Both need root. A function
with neither, or one that has gone away, is unknown. The last row is the host's
memory that no line of /proc/meminfo explains, which moves with any driver.

Beside it are the numbers of QPs and regions, each with its change.

With *--by*, a row is an owner instead, as in *rdmacost-who*(1), and the figure is
what it has registered. QPs are never listed: *QP+AH* is all else that is made on
its PDs. An owner that has gone stays for five samples.

A VF is listed below its PF. The pages that an mlx5 PF holds for all its VFs
together are its part *vfs*.

A _DEVICE_ is a PCI address, an RDMA device or a netdev. A PF brings its VFs.

# OPTIONS

*--by* process|job|cgroup|user|device
	Follow those owners. Where their regions cannot all be listed, the growth
	is that of VmPin.

*--interval* _S_
	Seconds between samples. The default is 2.

*--count* _N_
	Stop after _N_ samples.

*--from* _PATH_, *--example* _NAME_
	Read a capture or a built-in example. A directory is read again each time.

*--format* table|json, *--json*
	Choose the format, wherever the output goes.

*--write* _FILE_
	Replace _FILE_ atomically with each sample.

# EXIT STATUS

0 after the last sample, SIGINT or SIGTERM; 1 if the output cannot be written; 2
for bad usage.

# EXAMPLES

One function, while a job runs:

	sudo rdmacost watch mlx5_0

A day's log, a sample a minute:

	sudo rdmacost watch --interval 60 --count 1440 >growth.jsonl

# SEE ALSO

*rdmacost*(1), *rdmacost-report*(1), *rdmacost-who*(1), *rdmacost-pages*(1)
