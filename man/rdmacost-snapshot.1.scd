rdmacost-snapshot(1)

# NAME

rdmacost-snapshot - record a host, to report on it elsewhere

# SYNOPSIS

*rdmacost snapshot* _FILE_ [*--redact*] [*--from* _PATH_ | *--example* _NAME_]

# DESCRIPTION

Writes all that the report reads to _FILE_, failed reads included.
*rdmacost --from* _FILE_ then gives the same report on any machine. Taking a
snapshot is as harmless as the report. Run it as root, or the users and the
memory of most functions are unknown.

_FILE_ is plain text, and is replaced atomically. A new one is readable by its
owner alone, unless it is redacted. With *-* the snapshot goes to standard
output, and the summary to standard error.

# OPTIONS

*--redact*
	Mask the host name, IP and MAC addresses, GUIDs, serial numbers, mounts,
	and the names of processes and network namespaces.
	Verdicts, figures and findings do not change. The names of netdevs and
	RDMA devices stay, but for any address in them.

*--from* _PATH_
	Record a capture instead of this host: anything that *rdmacost-report*(1)
	reads. *-* is standard input.

*--example* _NAME_
	Record a built-in example: *spark* or *edge-box*.

*--format* table|json, *--json*
	The form of the summary. The snapshot has only one.

*--write* _OTHER_
	Write the summary to the file _OTHER_.

# EXIT STATUS

0 if the snapshot was written, 1 if it could not be, 2 for bad usage or a
capture that cannot be read.

# EXAMPLES

For a bug report:

	sudo rdmacost snapshot --redact node1.snapshot

Report on another host:

	ssh root@node1 rdmacost snapshot - | rdmacost --from -

Reduce a sosreport to what rdmacost reads of it:

	rdmacost snapshot --from sosreport-node1.tar.xz --redact node1.snapshot

# SEE ALSO

*rdmacost*(1), *sos-report*(1), and captures.md in the documentation for the
format, the limits and all that is masked.
