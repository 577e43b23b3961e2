rdmacost-reclaim(1)

# NAME

rdmacost-reclaim - park idle RDMA functions and measure what comes back

# SYNOPSIS

*rdmacost reclaim* [_OPTION_...] [_DEVICE_...]

# DESCRIPTION

Shows a plan, asks, and then unbinds the driver of each planned function. With
*--rdma-only* it unbinds the function's RDMA auxiliary device alone, and
Ethernet stays up. It never removes a PCI device or writes a firmware setting.

A _DEVICE_ is a PCI address, an RDMA device or a netdev. With none, only wholly
idle physical functions are taken: a port that is admin-down or has had link
must be named. If any named device is refused, nothing is changed.

The kernel never refuses to unbind a busy device, so guards look for its users,
once for the plan and again under the lock just before each unbind. A refusal gives the
guard's id in brackets, the evidence and the way out. A BMC or another host that
shares the port cannot be seen.

After each step the freed memory is measured. Then the other links, routes and
GIDs are compared with those before the run, and the peers are pinged. A loss, a
failure, SIGINT or SIGTERM rolls the run back. A lost terminal does not end it.
After SIGKILL, *rdmacost restore --all* leads back to the start.

Each change goes to the system log, with the caller and the waivers used.

# OPTIONS

*--driver* _NAME_
	Take the functions of this PCI or RDMA driver, such as irdma. VFs are
	left alone unless *--allow virtual-function* is given.

*--rdma-only*
	Take only the RDMA device. It needs devices or *--driver*, and is barred
	by RDMA users alone: an ACTIVE port is no obstacle.

*-n*, *--dry-run*
	Only show the plan, and the guards that are left to a real run.

*--from* _PATH_, *--example* _NAME_
	With *--dry-run* or *--emit*, plan on a capture.

*-y*, *--yes*
	Do not ask. Without it and without a terminal, nothing is changed.

*--ping* _ADDR_
	Roll back if this peer, an address or a host name, stops answering ICMP
	echo. One that is silent beforehand stops the run. One of this host's own
	addresses is warned of, and does not count as a peer. May repeat.

*--allow* _GUARD_
	Waive one guard, by its id. May repeat, or take ids with commas between.
	Waivers are shown in the result, and kept in the journal and with
	*--persist*.

*--window* _SECONDS_
	How long links must stay quiet first. The default is 3.

*--timeout* _SECONDS_
	How long to wait for each write to a driver, for another run to end, and
	for the fabric after a rollback. The default is 60.

*--persist*
	Also write a udev rule and a systemd unit, which run the guards again
	and park the functions after each boot and whenever they come back.
	*rdmacost=off* on the kernel command line turns that off.

*--link-wait* _SECONDS_
	How long the unit keeps a netdev up to see whether it has gained a
	cable. The default is 30.

*--emit* _DIR_
	Write the files of *--persist* below _DIR_, the root of an image, and
	change nothing else: a link in the image never leads out of it. That needs
	Linux 5.6. With *--driver* they hold a rule for all physical
	functions of that driver, and this machine need not have any.

*--blacklist*
	With *--emit* and *--driver*, write a modprobe blacklist for the RDMA
	module instead. It has no guards. A name whose RDMA module is not known is
	refused. So is an image, or a capture of *--from*, whose policy keeps anything
	but another driver.

*--boot*
	Park what was persisted, without asking. The unit runs this.

*--format* _FORMAT_, *--json*, *--write* _FILE_
	See *rdmacost*(1).

# EXIT STATUS

*0* done, or nothing was idle. *1* failed or rolled back. *2* bad usage.
*3* refused by a guard, or not confirmed. *5* needs a person: a driver is stuck,
or a rollback did not bring everything back.

A stuck write cannot be killed, and nothing more is tried while it lasts.
*dmesg*(1) may say what it waits for. Once it returns, run
*rdmacost restore --all*; if it never does, reboot.

# FILES

_/run/rdmacost/journal_
	What is parked now.

_/etc/rdmacost/parked_
	What stays parked. It may be edited: *#* starts a comment, and any other
	word that is not understood stops every run.

_/etc/rdmacost/policy_
	Devices whose RDMA must be kept: see *rdmacost-report*(1). No waiver lifts
	it, and while it is bad or unreadable, nothing is parked.

_/etc/udev/rules.d/90-rdmacost.rules_, _/etc/systemd/system/rdmacost-reclaim.service_
	Written by *--persist*. Installing rdmacost enables nothing.

_/var/lib/rdmacost/_
	Measurements, and the unit's unfinished attempts.

# EXAMPLES

Park unwired ports for good, while a neighbour keeps answering:

	rdmacost reclaim --persist --ping 192.168.102.2

Drop irdma and keep Ethernet:

	rdmacost reclaim --rdma-only --driver irdma

Do the same in an image:

	rdmacost reclaim --rdma-only --driver irdma --emit rootfs

# SEE ALSO

*rdmacost*(1), *rdmacost-restore*(1), *rdmacost-measure*(1),
*rdmacost-ids*(7)
