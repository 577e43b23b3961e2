rdmacost-iommu(1)

# NAME

rdmacost-iommu - explain how DMA is translated, and decode IOMMU registers

# SYNOPSIS

*rdmacost iommu* [*-v*] [_DEVICE_...] [*--from* _PATH_]++
*rdmacost iommu* [*-v*] *--log* _FILE_++
*rdmacost iommu* *--cap* _HEX_ *--ecap* _HEX_

# DESCRIPTION

For each RDMA function, or each _DEVICE_, shows whether its DMA is translated,
whether unmappings are flushed strictly or lazily, who shares its IOMMU group,
and whether ACS redirects the path to each GPU. For each IOMMU unit it shows
caching mode, coherent page walks, large pages and the domains in use. It says
what each means for RDMA, and with several units where they differ.

A _DEVICE_ is a PCI address, an RDMA device, a netdev or a disk. It need not have
RDMA. Only the paths to GPUs need root.

# OPTIONS

*--from* _PATH_, *--example* _NAME_
	Read a capture or a built-in example, as *rdmacost-report*(1) does. A snapshot
	holds the RDMA functions only.

*--log* _FILE_
	Read registers from dmesg, journalctl, a mail or a listing of
	_/sys/class/iommu_, of up to 256 MiB once decompressed. *-* is standard input.
	Timestamps, quote marks, CRLF, UTF-16 and wrapped lines are understood, and the
	file may be compressed or in a tar or zip archive. It also gives the default
	domain that was in force in the last boot that logged one, and sums up fault
	lines by device, access and reason.

*--cap* _HEX_, *--ecap* _HEX_
	Decode Intel registers, with or without 0x. One alone will do. Implies *-v*.

*-v*, *--verbose*
	Also decode Intel's CAP and ECAP, AMD's feature registers or the SMMUv3 feature
	word, field by field. Set bits without a name print by number. The JSON always
	has them.

*--format* table|json, *--json*
	The table may change between versions. The JSON's keys do not.

*--write* _FILE_
	Replace _FILE_ atomically with the result.

# EXIT STATUS

0 if done, on a host without an IOMMU too; 1 if the result cannot be written; 2
for bad usage, an unknown device, a log without registers, default domain or
faults, or a value that is no register.

# EXAMPLES

One NIC:

	sudo rdmacost iommu mlx5_0

Registers from a bug report:

	rdmacost iommu --cap d2078c106f0466 --ecap f020de

An SMMU, whose features are in the log only:

	journalctl -k -b | rdmacost iommu --log -

# SEE ALSO

*rdmacost*(1), *rdmacost-trace*(1)
