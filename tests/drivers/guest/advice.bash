# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

CREATE_QP=0x500 HOLD=$RDMACOST_BUILD/tests/drivers/hold-verbs

look() {
	record "$1" rdmacost --json
}

load_mlx5
raise "$A0"
raise "$A1" 192.0.2.1/24
has_cache=false
[ ! -d "/sys/kernel/debug/mlx5/$A0/mr_cache" ] || has_cache=true
record has-cache echo $has_cache
wait_for_key_caches
look start

record keys truth "$A0" mkey
if $has_cache; then
	obey_finding trim start mlx5-mkey-cache
	record keys-trimmed truth "$A0" mkey
	look trimmed
fi
record key-bytes truth "$A0" key_bytes
# Registration goes past a bucket whose limit is 0. This one has the keys for 9 MiB.
! $has_cache || echo 1 >"/sys/kernel/debug/mlx5/$A0/mr_cache/12/limit"
"$HOLD" "$(rdma_of "$A0")" 0 9 >/tmp/registered &
wait_for test -s /tmp/registered
look registered
record key-bytes-registered truth "$A0" key_bytes
kill $!
wait $! || true
obey_finding trace start iommu-strict

reclaim --rdma-only "$A0" >/dev/null 2>&1
look half-parked
record before-park date +%s
obey_finding park-whole half-parked idle-function
look parked
rdmacost restore "$A0" >/dev/null 2>&1

obey_finding park start idle-function
record park-pages truth "$A0" pages
record parked-plan plan --rdma-only "$A0"
obey unpark parked-plan '.steps[].guards[].fix | sub("^First: "; "")'
record unpark-pages truth "$A0" pages

obey_finding drop start rdma-unused
look dropped
devlink dev reload "pci/$A1"
look came-back
obey_finding forget came-back parked-came-back
look forgotten

knob "$A1" fail-opcode=$CREATE_QP
record malformed "$HOLD" "$(rdma_of "$A1")" 1 0
look after-malformed
knob "$A1" fail-opcode=0 limit-opcode=$CREATE_QP
record over-limit "$HOLD" "$(rdma_of "$A1")" 1 0
knob "$A1" limit-opcode=0
devlink dev reload "pci/$A1"
look after-limit
if [ -e "/sys/kernel/debug/mlx5/$A1/commands/CREATE_QP/reset" ]; then
	obey_finding clear after-limit firmware-refusing-commands
else
	rebind "$A1"
fi
look cleared

# Nine of ten MiB pinned, and nine more at the next SIGUSR1.
chmod 666 /dev/infiniband/uverbs*
prlimit --memlock=$((10 << 20)) setpriv --reuid=65534 "$HOLD" "$(rdma_of "$A1")" 0 9 >/tmp/held &
wait_for test -s /tmp/held
look pinned
obey_finding raise-limit pinned memlock-near-limit
kill -USR1 $!
wait_for grep -q 18 /tmp/held
look raised
kill $!

# Firmware that keeps a gibibyte after its users have gone.
knob "$A0" keep-pages=1 pages=270000
wait_for truth_is "$A0" pages 270000
knob "$A0" pages=4096
look left
obey_finding reload left firmware-pages-left
record reload-pages truth "$A0" pages

# The routes for a build with no auxiliary device, which a capture without that device stands for.
raise "$A1"
wait_for port_is "$A1" ACTIVE
rdmacost snapshot - 2>/dev/null | sed 's/mlx5_core\.rdma\./hidden/g' >/tmp/no-aux
record no-aux rdmacost reclaim --json --dry-run --rdma-only --from /tmp/no-aux "$A1"
obey unload no-aux '.steps[].guards[].fix | sub("^For all its functions at once: "; "")'
record unloaded cat "$PCI/$A1"/net/*/carrier
record unloaded-rdma rdma_of "$A1"

rmmod mlx5_core
for profile in 0 1; do
	modprobe mlx5_core prof_sel=$profile
	modprobe mlx5_ib
	look "profile-$profile"
	record "profile-$profile-keys" truth "$A0" mkey
	record "profile-$profile-limits" ibv_devinfo -v -d "$(rdma_of "$A0")"
	rmmod mlx5_ib mlx5_core
done

setup_rxe
record software plan --rdma-only rxe0
obey_quoted delete software '.steps[].guards[].fix'
record deleted ls /sys/class/infiniband
record_complaints
