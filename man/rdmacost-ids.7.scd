rdmacost-ids(7)

# NAME

rdmacost-ids - the ids of findings, evidence and guards

# DESCRIPTION

These ids appear in the output of *rdmacost*(1), as text and as JSON. They keep
their meaning in later versions.

# FINDINGS

Each entry starts with the finding's severity.

*firmware-pages-left*
	Warning from 1 GiB, critical from 8 GiB. mlx5 firmware holds that much
	for a function that no process uses. Where an old kernel refuses the
	advised *devlink dev reload*, unbind the function and bind it again.

*vf-pages*
	Warning from 1 GiB, info from 64 MiB. An mlx5 PF holds that much for its
	VFs. As a warning it takes the place of *rdma-unused*.

*cma-blocks-pinning*
	Warning if 256 MiB or more of the free memory is CMA, which cannot be
	pinned, and less than that is available beside it. Info if more is, and
	the CMA is kexec handover's.

*idle-function*
	Warning from 64 MiB, else info. Nothing uses the function.

*rdma-unused*
	Warning from 64 MiB, or on i40e and ice unless it is known to be less. Else
	info. Ethernet is busy and RDMA is not.

*parked-came-back*
	Warning. A parked function is bound again.

*kept-but-parked*
	Warning. The site's policy keeps the RDMA of a function that is parked.

*policy-error*
	Warning. _/etc/rdmacost/policy_ has a bad line, or cannot be read. None of
	it applies, and no parking is advised.

*policy-unmatched*
	Warning. A *keep* line names no function of this host. Its device may have
	been renamed, so no parking is advised.

*firmware-refusing-commands*
	Warning. mlx5 firmware has refused to create or allocate something, the
	last time for a limit or a lack of resources. In a sosreport, the kernel's
	log tells of it.

*firmware-pages-denied*
	Warning. The host had no page when mlx5 firmware asked.

*memlock-near-limit*
	Warning. A verbs process has pinned four fifths of its limit and lacks
	*CAP\_IPC\_LOCK*.

*map-count-near-limit*
	Warning. A verbs process has four fifths of the mappings that
	_vm.max\_map\_count_ allows. Only the 32 processes that pin most are counted;
	*rdmacost-why*(1) counts all.

*memlock-low*
	Warning. A verbs process may pin 64 MiB or less, and lacks *CAP\_IPC\_LOCK*.
	From four fifths of the limit on, it is *memlock-near-limit* instead.

*rdma-cgroup-near-limit*
	Warning. The cgroup of a verbs process, or an ancestor, holds four fifths of
	the contexts or objects that its _rdma.max_ allows.

*mlx4-unfair-vfs*
	Warning. A PF with VFs lacks the fair scan of their commands, from Linux
	5.13.

*read-blocked*
	Warning. A read was given up: a driver may be stuck.

*mlx5-mkey-cache*
	Info. Memory keys in the driver's cache or in FRMR pools, at 8 bytes an
	entry. That firmware backs them all with host pages is inferred, not
	measured.

*mlx5-prof-sel*
	Info. The profile that fills that cache.

*irdma-blocks-channels*
	Info. Linux's own ice refuses *ethtool -L* while irdma is bound.

*rings*
	Info. A netdev's receive rings hold 16 MiB or more. It says what fewer
	channels or smaller rings would give back, and at what price.

*mlx5-tuning-no-help*
	Info. Tuning shrinks the rings, but not firmware's pages.

*bnxt-context-no-help*
	Info. Removing bnxt\_re does not free the context memory.

*card-unplugged*
	Info. No ConnectX function shows on a DGX Spark whose hot-plug driver
	removes the card while no cable is in.

*looks-unwired*
	Info. A port is down, but its users cannot all be seen.

*iommu-caching-mode*
	Warning. DMA is translated by a unit in caching mode, usually a virtual
	one.

*iommu-strict*
	Info. The domain is *DMA*, outside caching mode.

*iommu-incoherent*
	Info. DMA is translated, and page walks are not coherent.

*iommu-domains*
	Warning. 90% of a unit's domains are in use.

*acs-redirect*
	Warning. The NIC and a GPU share a bridge, but a port on the way
	redirects.

# EVIDENCE

Each entry starts with the verdict that it implies. The strongest decides:
*busy*, then *unknown*, then *idle*.

## About RDMA, and so about the function too

*rdma-process*
	Busy. A process owns a context or any other object, or an object's owner
	is out of sight.

*rdma-kernel-user*
	Busy. A module owns more than it does on an idle device, or IPoIB is in
	use.

*rdma-open-file*
	Busy. A thread has a uverbs, umad, issm or hfi1 file open, under any
	name.

*rdma-storage*
	Unknown. It carries IP or is InfiniBand, and storage may connect through
	it: an RDMA, Lustre or BeeGFS mount, an NVMe controller between
	connections, an SRP target, or a kernel listener such as the NFS
	server's.

*rdma-shared*
	Busy or unknown. Its RDMA serves VFs (mlx4, hns, and an irdma not known
	to be Linux's own) or NVSwitches, or runs through another function's
	device.

*rdma-hidden*
	Unknown. The RDMA driver is bound, but its device is in another
	namespace or was never opened.

*rdma-users-unknown*
	Unknown. A search was impossible or incomplete, or a read failed.

*rdma-unbinding*
	Unknown. Its driver has not returned from an unbind. The function is not
	parked yet, and its memory counts as held.

*rdma-listener*
	A remark. Any other wildcard listener, which offers its service on every
	device.

*rdma-no-users*
	A remark. None of the above.

## About the function alone

*port-active*, *carrier*
	Busy. It has link.

*port-cabled*
	Busy. A port is in INIT or ARMED, or is training.

*address*
	Busy. Any address but an automatic IPv6 link-local one.

*route*
	Busy. A route or next hop in any table.

*master*, *upper*
	Busy. It is in a bond or bridge, or carries a VLAN or the like.

*namespace*
	Busy. Its netdev, or a macvlan, a VXLAN or the like on it, is in another
	network namespace.

*vfs*, *subfunctions*
	Busy. They would die with it.

*lag*, *multiport*, *socket-direct*
	Busy. It shares a device with other functions.

*switchdev*
	Busy. It has representors and offloads.

*nvswitch*
	Busy. Its VPD marks it as a bridge to NVSwitches.

*dpu-host*
	Busy. It serves the host that a DPU is in.

*ptp*
	Busy. A process has its clock open.

*clock-owner*
	Busy. It owns an ice card's clock, to which a bound sibling keeps a
	pointer.

*fwctl*
	Busy. A process has its fwctl file open.

*vdpa*
	Busy. It backs a vDPA device.

*offload*
	Unknown. A module other than iw\_cxgb4, such as a crypto or iSCSI
	offload, is loaded on top of cxgb4, or another driver has a function of
	the same card.

*xdp*
	Busy or unknown. An XDP program or an AF\_XDP socket. Without
	*xsk\_diag* a socket may be on any netdev that is up.

*tc*
	Busy or unknown. It has a tc or tcx program or filter, or is the target of
	a mirred action. Where root is denied *bpf*(2), any netdev that is up may
	have a tcx program.

*packet-socket*
	Busy or unknown. A packet socket is bound to it. Those for IPv4, ARP or
	LLDP, and those of the usual DHCP and LLDP daemons, are remarks.

*netconsole*
	Busy or unknown. A netconsole target. One given as a parameter may be on
	any netdev that is up, and is not noticed if it was given to modprobe
	beside targets in configfs.

*passed-through*
	Busy. vfio or uio has it.

*netdev-hidden*
	Unknown. It should have a netdev, and none shows.

*namespaces-unknown*
	Unknown. Other network namespaces could not be searched.

*function-unknown*
	Unknown. A port's state, a carrier, the addresses or the routes could
	not be read.

*admin-down*, *had-link*
	A remark. It may be cabled, so *reclaim* takes it only by name. An IPoIB
	netdev's state hides nothing.

*no-link*
	A remark. It is up with no carrier, or its port is polling.

# GUARDS

Each piece of evidence that implies *busy* or *unknown* is a guard of the same
id, which *--allow* can waive, but for *rdma-unbinding*. Those that start with
*rdma-* bar both actions, and the rest bar only the parking of a whole function.
There are these besides.

## Can be waived

*link-flap*
	A link came or went while the run watched it, for --window seconds. It
	bars a whole function.

*admin-down*, *had-link*, *virtual-function*
	It may be spare, and is taken only when named.

*no-identity*
	With *--persist*: it has no permanent MAC or GUID. If waived, its
	address is matched.

*no-room*
	For *restore*: less memory is available than the functions held, and 32
	MiB more.

## Cannot be waived

*root*
	The run is not root's.

*policy*
	The site's policy keeps the function's RDMA, or nobody can tell whether it
	does: see *policy-error* and *policy-unmatched*. It never bars *restore*.

*locked*
	Another run did not end within *--timeout*.

*state-directory*
	A state folder is full or read-only, or a file in it is damaged.

*peer-silent*
	A *--ping* peer did not answer before the first step.

*stuck*, *unfinished*
	An earlier run hangs in a driver, or was killed.

*parked*, *no-driver*, *no-aux-device*, *not-pci*, *gone*
	There is nothing for this action to unbind.

*ambiguous*
	At boot: two functions match one entry.

# SEE ALSO

*rdmacost*(1), *rdmacost-report*(1), *rdmacost-reclaim*(1)
