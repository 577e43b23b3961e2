# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/lab/drivers.bash"

CARD=0000:01:00.0
ALLOC_PD=0x800
PROVOKE=$RDMACOST_BUILD/tests/provoke
export RDMAV_DRIVERS=mlx5

# provoke CAUSE [OPTION...]
provoke() {
	record "$1" rdmacost why --json --write "/w/$1.json" "${@:2}" -- "$PROVOKE" "$1"
}

echo 'nobody:x:65534:65534::/:/bin/sh' >/etc/passwd
load_mlx5
raise $CARD 198.51.100.1/24
chmod 666 /dev/infiniband/*
ulimit -l 8192

record profile rdmacost trace verbs --json --write /w/profile.json -- \
	"$RDMACOST_BUILD/tests/verbs-load" "$(rdma_of $CARD)" register 20
provoke memlock --user nobody
for cause in pin-unmapped gid-empty no-route; do provoke $cause; done
knob $CARD limit-opcode=$ALLOC_PD limit=50
provoke firmware
