rdmacost-pages(1)

# NAME

rdmacost-pages - sum a page_owner, allocinfo or vmallocinfo dump by owner

# SYNOPSIS

*rdmacost pages* [_OPTION_...] _FILE_

# DESCRIPTION

Adds up a saved dump of the kernel's allocations, by module and by call stack.
The owner of an allocation is the module nearest the allocator on its stack,
*kernel* if there is none, and *unknown* if the dump has no stack for it.

_FILE_ holds page_owner records, the output of page_owner_sort, show_stacks,
/proc/allocinfo, /proc/vmallocinfo, or a kernel log that lists the ten largest
call sites after an OOM kill. The format is detected. It may be compressed or in
a tar or zip archive, and *-* is standard input. Quote marks, indents, CRLF,
UTF-16, wrapped or double-spaced lines and sizes such as 896M are understood.
Other lines are skipped and counted, and a cut last record is reported. If a
skipped line seems to hold a size, the file is refused and the line is named.
After a second, progress shows on standard error.

A dump that has handles in place of stacks needs show_stacks_handles in the same
input, before or after it.

In vmallocinfo, coherent DMA memory names only the kernel's DMA layer, so its owner
is *kernel*. A note says how much that is, and which commands name the driver.

The live _/sys/kernel/debug/page_owner_stacks/show_stacks_ is refused by any
path. On some 6.12 and 6.18 kernels, reading it can crash the machine. The live
_/sys/kernel/debug/page_owner_ may be read.

# OPTIONS

*--page-size* _SIZE_
	The page size of the machine that wrote the dump, such as 65536 or 64K.
	The default is this machine's for a file of the running kernel, and
	otherwise 4096. The output states it.

*--top* _N_
	List the _N_ largest stacks. The default is 5. Every owner is always listed.

*--module* _NAME_
	List only that owner's stacks.

*--format* table|json, *--json*
	The table may change between versions. The JSON's keys do not.

*--write* _FILE_
	Replace _FILE_ atomically with the result.

# EXIT STATUS

0 if the dump was read, cut or not; 1 after an I/O error; 2 for bad usage, or a
file that is missing, damaged or of no known format; 3 for the live show_stacks.

# EXAMPLES

Who holds this machine's vmalloc memory:

	sudo rdmacost pages /proc/vmallocinfo

mlx5's stacks in a dump from a machine with 64 KiB pages:

	rdmacost pages --page-size 64K --module mlx5_core page_owner.zst

From another machine, without saving it:

	ssh root@node1 cat /sys/kernel/debug/page_owner | rdmacost pages -

# SEE ALSO

*rdmacost*(1), *rdmacost-trace*(1), *rdmacost-watch*(1)
