modprobe ib_core
driver=/sys/bus/pci/drivers/weightnic

# The module's first load, with both of its functions.
record load rdmacost trace alloc --json --top 100 --write /w/load.json -- \
	insmod /modules/weightnic.ko page_mib=12 slab_mib=4 vmalloc_mib=6 dma_mib=4

echo 0000:00:0b.0 >$driver/unbind
set_weightnic page_mib=16 slab_mib=16 vmalloc_mib=64 dma_mib=16
record bind rdmacost trace alloc -v --module weightnic --top 4 -- sh -c "echo 0000:00:0b.0 >$driver/bind"

echo 0000:00:0b.0 >$driver/unbind
set_weightnic page_mib=4 slab_mib=4 vmalloc_mib=4 dma_mib=4
record undone rdmacost trace alloc --json --write /w/undone.json -- sh -ec "
	echo 0000:00:0b.0 >$driver/bind
	echo 0000:00:0b.0 >$driver/unbind
	insmod /modules/leaker.ko
	rmmod leaker
	insmod /modules/mapper.ko
	head -c 32M /dev/zero >/tmp/cached"

# This guest has no IOMMU.
record no-iommu rdmacost iommu --json 0000:00:0b.1 0000:00:09.0
