rdmacost-restore(1)

# NAME

rdmacost-restore - undo reclaim, persistence included

# SYNOPSIS

*rdmacost restore* [_OPTION_...] _DEVICE_... | *--all*

# DESCRIPTION

Takes the functions off the persistent list and binds their drivers again, in
the order that gives RDMA devices their old names; one that gets another is
renamed. A probe is tried three times.
Each netdev gets back its MTU, its admin state and its static addresses. Routes,
leases and bond membership are the network manager's to bring back. Whatever
differs in names, MAC, MTU, state, addresses, routes, rings, channels or devlink
parameters is printed.

If the RDMA driver binds but opens no device, the restore has failed. Nothing is
changed if the host lacks the memory that the functions held, and 32 MiB more.

A _DEVICE_ is a PCI address, or a name that the function had before it was
parked. Restore never asks, and can be run again at any time: it also finishes
what a killed run left. A function leaves the journal only once it is seen to be
back or gone. Each change goes to the system log.

# OPTIONS

*-a*, *--all*
	Restore everything, and remove the list, the udev rule and the unit.

*-n*, *--dry-run*
	Only show what would be restored. It needs no root.

*--allow no-room*
	Restore even if memory is short, at the risk of the OOM killer.

*--timeout* _SECONDS_
	How long to wait for each write to a driver, for an RDMA device to appear,
	and for another run to end. The default is 60.

*-y*, *--yes*
	Accepted for symmetry with reclaim.

*--format* _FORMAT_, *--json*, *--write* _FILE_
	See *rdmacost*(1).

# EXIT STATUS

*0* done, even with differences. *1* a function did not come back, and stays in
the journal. *2* bad usage or an unknown device. *3* not root, too little
memory, or another run holds the lock. *5* a driver is stuck.

# EXAMPLES

	rdmacost restore 0000:01:00.0

	rdmacost restore --all

# SEE ALSO

*rdmacost*(1), *rdmacost-reclaim*(1)
