# A group without drivers can change its type; on 6.1, only if it has one device.
echo DMA-FQ >/sys/bus/pci/devices/0000:00:09.0/iommu_group/type
echo identity >/sys/bus/pci/devices/0000:00:08.0/iommu_group/type
load_weightnic page_mib=1 slab_mib=1 vmalloc_mib=1 dma_mib=1

record all rdmacost iommu --json
record table rdmacost iommu
record named rdmacost iommu --json weight_0 00:08.0 0000:00:09.0 wn0
record nobody as_nobody rdmacost iommu --json
record report rdmacost --json
rdmacost snapshot /w/snapshot >/dev/null
dmesg >/w/dmesg
grep . /sys/class/iommu/*/intel-iommu/* >/w/listing
