rdmacost-why(1)

# NAME

rdmacost-why - name the cause of each failed verb, or show the headroom that is left

# SYNOPSIS

*rdmacost why* [*--user* _USER_] [_OPTION_...] *--* _COMMAND_ [_ARGUMENT_...]++
*rdmacost why* *--pid* _PID_ *--seconds* _N_ [_OPTION_...]++
*rdmacost why* [*--pid* _PID_] [*--from* _PATH_] [_OPTION_...]++
*rdmacost why* *--log* _FILE_ [_OPTION_...]

# DESCRIPTION

With a _COMMAND_, or with *--pid* and *--seconds*, it watches an unmodified
program and its children through BPF, which needs root. For each verb that fails
it gives the cause with its figures, and the fix. Failures that healthy programs
make are left out. Where the evidence does not decide, the cause is *unknown*,
and the causes that fit are ranked, each with the command that would decide.
Where BPF cannot be used it says why, still runs the _COMMAND_, and shows the
limits.

Alone, or with *--pid* alone, it traces nothing. It shows how much is left of
each limit, for that process or for all that use RDMA, and what firmware last
refused. That needs no root for one's own processes, but for firmware's part.

With *--log*, it finds the verb and the errno in each message of a job's log or
the kernel's, and ranks the causes that fit. It does not look at this host.

With a _COMMAND_, standard input and output are the command's, and the result
goes to standard error or to the file of *--write*.

# OPTIONS

*-p*, *--pid* _PID_
	The process to show or to watch.

*--seconds* _N_
	Watch for _N_ whole seconds at the most. With 0, watch until the process
	ends or Ctrl-C.

*-u*, *--user* _USER_
	As root, run the _COMMAND_ as _USER_, a name or a number. Root has
	*CAP\_IPC\_LOCK*, and so never meets memlock. The command gets the user's
	groups, *HOME*, *USER* and *LOGNAME*. It keeps the limits of the calling
	shell: _limits.conf_ is not applied.

*--log* _FILE_
	A log of any size, as saved or pasted, compressed or not. *-* is standard
	input. The first 4096 bytes of a line are read, and 256 kinds of failure
	are kept.

*-v*, *--verbose*
	List every process, not only the eight that are nearest to a limit, and
	every kind of object of each device. JSON always has all.

*--from* _PATH_, *--example* _NAME_
	Show the headroom in a capture, as in *rdmacost-report*(1).

*--format* *table*|*json*, *--json*
	The format of the result.

*--write* _FILE_
	Replace _FILE_ atomically with the result.

# CAUSES

The limits have the names of the causes that they lead to.

*memlock*
	The process may not pin so much. The limit is traced to a systemd unit, a
	container, Slurm, the login or a shell.

*memory-cgroup*, *rdma-cgroup*
	The process's cgroup, or an ancestor, allows no more pages, or no more
	contexts or objects on the device.

*bad-address*
	The buffer is unmapped, lacks the access, or is a file's or a device's.

*kernel-memory*
	The host has no memory, or none outside CMA.

*map-count*
	The process has as many mappings as _vm.max_map_count_ allows.

*gid*, *route*
	The GID index is empty or cannot reach the peer's GID; there is no route,
	or the peer does not answer.

*device-limit*
	The device has no more such objects, or none so large. Its maxima are shown
	from Linux 7.3 on.

*firmware*
	mlx5's firmware refused a command, with a status and a syndrome.

*gpu-memory*
	The buffer is a GPU's, and the NIC cannot be given it.

# EXIT STATUS

0 whether or not a verb failed, 1 if the result could not be written, 2 for bad
usage, an unreadable log or a process that is not there.

With a _COMMAND_, the command's, or 128 plus the number of the signal that ended
it. 125 if rdmacost failed or was used wrongly, 126 if the command could not be
run, 127 if it was not found.

# EXAMPLES

Run a job as its owner would, and explain what fails:

	sudo rdmacost why --user alice -- ./solver

Watch one that is running:

	sudo rdmacost why --pid 4242 --seconds 60

See what limits a Slurm job gets:

	srun rdmacost why

Start from a log:

	rdmacost why --log slurm-4711.out++
dmesg | rdmacost why --log -

# SEE ALSO

*rdmacost*(1), *rdmacost-trace*(1), *rdmacost-ids*(7), *prlimit*(1)
