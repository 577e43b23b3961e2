rdmacost-ah(1)

# NAME

rdmacost-ah - count, or share, a program's address handles

# SYNOPSIS

*rdmacost ah* [_OPTION_...] *--* _COMMAND_ [_ARGUMENT_...]

# DESCRIPTION

Runs an unmodified _COMMAND_ under a preload object. When it ends, reports for
each device the creates, the duplicates of a live handle, the failures by errno,
the most live and the most distinct handles beside the device's *max_ah*, the
time spent in the provider, and what sharing would save. Child processes are
included, and the counts survive a crash. It needs no privilege.

Standard input and output are the command's. The report goes to standard error,
or to the file of *--write*. The table may change between releases; the JSON
keys do not.

Counting does not change what a call does. Sharing does, so it is asked for one
program at a time. It helps where a create is a system call or a firmware
command, as on RoCE and EFA. It does not help on InfiniBand with mlx4 or mlx5,
where a handle is a few bytes in the process.

# OPTIONS

*--share*
	Hand out one reference-counted handle for identical attributes on a
	protection domain. Equal creates then return equal pointers. Devices of
	the mlx5 and hns drivers are left alone.

*--share-mlx5*
	The same, on mlx5 and hns devices too. On RoCE, both draw a UDP source port
	for each handle whose flow label is 0, so sharing pins such traffic to one
	path. *mlx5dv_map_ah_to_qp*(3) then takes effect only for a handle's first
	holder.

*--max-age* _SECONDS_
	Stop handing a handle out at this age; its holders keep it. A RoCE handle
	keeps the MAC address that the peer had when it was made, and programs
	refresh it by making another. The default is 1; the clock ticks every 1 to
	10 ms. Without *--share* this sets the age that the saving is worked out
	for.

*--format* *table*|*json*, *--json*
	The format of the report.

*--write* _FILE_
	Replace _FILE_ atomically with the report. _FILE_ may hold patterns.

# PATTERNS

With these in the _FILE_ of *--write*, each task of a job leaves its own report.

*%h*
	The host's name.

*%r*
	The rank: *RANK* under torchrun, and otherwise the first that is set of
	*OMPI_COMM_WORLD_RANK*, *PMI_RANK*, *PMIX_RANK*, *SLURM_PROCID* and *RANK*.

*%j*
	The first that is set of *SLURM_JOB_ID*, *PBS_JOBID*, *LSB_JOBID* and
	*TORCHELASTIC_RUN_ID*.

*%p*
	The process id of rdmacost.

If a rank or a job is asked for and there is none, _COMMAND_ is not run. A slash
in a value becomes an underscore. No folder is created.

In a name that holds a pattern, *%%* is one percent sign. Any other percent sign
stands for itself, as does each in a folder that exists under that very name.

# EXIT STATUS

The command's, or 128 plus the number of the signal that ended it. 125 if
rdmacost failed or was used wrongly, 126 if the command could not be run, 127 if
it was not found. Bad usage without *--* _COMMAND_ gives 2.

# ENVIRONMENT

The command gets *RDMACOST_AH*, which is private, one more entry at the end of
*LD_PRELOAD*, and *verify_asan_link_order=0* at the start of *ASAN_OPTIONS*.

# LIMITS

Static and set-user-ID programs, handles that the kernel makes, and verbs that
a program finds with *dlopen*(3) and *dlsym*(3), as NCCL does, are not seen.
Processes that are started as another user, on another host or with another
_/proc_ share, but are not counted. Those with a cleared environment do neither.

Do not share in a program that tells handles apart by their pointers, or that
creates them by an ordinary call and destroys them through *dlsym*(3).

After *fork*(2), a child's destroy of an inherited shared handle succeeds and
leaves it alive for the parent.

# EXAMPLES

Count:

	rdmacost ah -- ./server

Share, and keep the figures:

	rdmacost ah --share --json --write handles.json -- ./server

One report for each rank of a job on several hosts:

	mpirun rdmacost ah --write ah.%h.%r -- ./solver

# SEE ALSO

*rdmacost*(1), *rdmacost-ah*(3), *ibv_create_ah*(3)
