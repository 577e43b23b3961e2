# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/common.bash"

load_weightnic page_mib=72 slab_mib=24 vmalloc_mib=24 dma_mib=24
ip -batch - <<-'COMMANDS'
	link set wn0 up mtu 1400
	link set wn1 up
	address add 192.0.2.1/24 dev wn1
COMMANDS

attempt no-terminal rdmacost reclaim --window 0.1
attempt dry-run rdmacost reclaim --json --dry-run --window 0.1 $F0
for run in 1 2 3 4 5; do
	attempt function-$run reclaim
	[ $run != 1 ] || record report-parked as_nobody rdmacost --json
	[ $run != 1 ] || attempt again reclaim $F0
	attempt restore-function-$run rdmacost restore --json weight_0
	attempt rdma-only-$run reclaim --rdma-only wn1
	record ethernet-$run ip -json address show wn1
	[ $run != 1 ] || record report-rdma-only rdmacost --json
	attempt restore-rdma-only-$run rdmacost restore --json --all
done
record report-measured rdmacost --json

attempt by-driver rdmacost reclaim --yes --rdma-only --driver weightnic
attempt restore-table rdmacost restore --all

attempt measure-144 rdmacost measure --json --yes --window 0.1 wn0
# Each weight holds from the next probe on.
for weights in '6 2 2 2' '200 56 100 44'; do
	read -r page slab vmalloc dma <<<"$weights"
	set_weightnic page_mib="$page" slab_mib="$slab" vmalloc_mib="$vmalloc" dma_mib="$dma"
	echo $F0 >$PCI/$F0/driver/unbind
	echo $F0 >/sys/bus/pci/drivers/weightnic/bind
	attempt measure-$((page + slab + vmalloc + dma)) \
		rdmacost measure --json --yes --window 0.1 --rounds 1 $F0
done
record report-weighed rdmacost --json
attempt measure-rdma-only rdmacost measure --json --yes --rounds 1 --rdma-only wn1
attempt measure-busy rdmacost measure --json --yes wn1

set_weightnic page_mib=0 slab_mib=0 vmalloc_mib=0 dma_mib=0
echo $F0 >$PCI/$F0/driver/unbind
echo $F0 >/sys/bus/pci/drivers/weightnic/bind
attempt weightless rdmacost reclaim --yes --rdma-only $F0
attempt measure-parked rdmacost measure --json --yes $F0
