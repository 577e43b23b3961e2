# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

load_weightnic page_mib=72 slab_mib=24 vmalloc_mib=24 dma_mib=24
ip link set wn0 up
ip link set wn1 up
cp /proc/meminfo meminfo

record report rdmacost --json
record reclaim rdmacost reclaim --json --yes --window 0.5
record parked rdmacost --json
record rdma-only rdmacost reclaim --json --yes --window 0.5 --rdma-only wn1
record restore rdmacost restore --json --all
record restored rdmacost --json
record snapshot rdmacost snapshot -
record replayed rdmacost --json --from snapshot.out
