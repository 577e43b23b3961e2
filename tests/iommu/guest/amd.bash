record iommu rdmacost iommu --json 0000:00:09.0
cp /sys/bus/pci/devices/0000:00:09.0/iommu_group/type /w/type
dmesg >/w/dmesg
grep . /sys/class/iommu/*/amd-iommu/* >/w/listing
