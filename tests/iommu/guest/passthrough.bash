# shellcheck source=../../trace/guest/reads.bash
. "$SOURCE_DIR/tests/trace/guest/reads.bash"
setup_disk
record iommu rdmacost iommu --json nvme0n1 01:00.2
record trace rdmacost trace dma --json --write /w/trace.json -- /tmp/reads
dmesg >/w/dmesg
