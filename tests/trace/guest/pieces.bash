# shellcheck source=reads.bash
. "$SOURCE_DIR/tests/trace/guest/reads.bash"
DISK=0000:00:09.0

setup_disk
record translated rdmacost trace dma --callers --json --write /w/translated.json -- /tmp/reads
record events rdmacost trace dma --events --device nvme0n1 -- /tmp/reads
record filtered rdmacost trace dma --json --write /w/filtered.json --device 00:08.1 -- /tmp/reads

# Many readers on one CPU, so that some are preempted inside a hook.
echo 8 >/proc/sys/vm/nr_hugepages
record crowd rdmacost trace dma --json --write /w/crowd.json -- sh -c "
	for reader in 1 2 3 4 5 6 7 8; do
		'$RDMACOST_BUILD/tests/trace/scatter' /dev/nvme0n1 30 200 &
	done
	wait"

for rivals in 1 3; do
	record pipes-$rivals rdmacost trace alloc --json --top 1000 --write /w/pipes-$rivals.json -- sh -ec "
		'$RDMACOST_BUILD/tests/trace/fill-pipes' $rivals
		bpftool -j prog list >/w/programs-$rivals.json"
done

echo $DISK >/sys/bus/pci/drivers/nvme/unbind
echo identity >/sys/bus/pci/devices/$DISK/iommu_group/type
echo $DISK >/sys/bus/pci/drivers/nvme/bind
setup_disk
record passthrough rdmacost trace dma --callers --json --write /w/passthrough.json -- /tmp/reads
