# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/common.bash"

# only GUARD NAME [ARGUMENT...]: a reclaim of the first function, with all other guards waived.
only() {
	waive_all_but "$1"
	attempt "$2" reclaim "$OTHERS" $F0 "${@:3}"
}

load_weightnic page_mib=2 slab_mib=0 vmalloc_mib=0 dma_mib=2
modprobe -a bonding 8021q macvlan
ip link set lo up

waive_all_but root
attempt root as_nobody rdmacost reclaim --json --yes "$OTHERS" $F0
attempt root-restore as_nobody rdmacost restore --json --all
attempt bare-admin-down reclaim

mkdir -p /etc/rdmacost
echo 'keep wn0' >/etc/rdmacost/policy
only policy kept
attempt kept-measure rdmacost measure --json --yes "$OTHERS" weight_0
rdmacost reclaim --emit / --rdma-only --driver weightnic >/dev/null
record kept-boot rdmacost reclaim --json --boot --window 0.1
ip link set wn0 name other
only policy kept-renamed --rdma-only
ip link set other name wn0
echo 'kepe wn0' >/etc/rdmacost/policy
only policy bad-policy
record bad-policy-restore rdmacost restore --json --all
rm /etc/rdmacost/policy

ip link set wn1 up
waive_all_but port-active
attempt port-active reclaim "$OTHERS" $F1
attempt one-of-two reclaim $F0 $F1

ip address add 192.0.2.1/24 dev wn0
only address address
ip address flush dev wn0

ip link set wn0 up
ip route add 198.51.100.0/24 dev wn0 table 7
only route route
ip link set wn0 down

ip -batch - <<<$'link add lag0 type bond\nlink set wn0 master lag0'
only master bond
ip link delete lag0

ip link add link wn0 name wn0.5 type vlan id 5
only upper vlan
ip link delete wn0.5

ip netns add blue
ip -batch - <<<$'link add link wn0 name mv0 type macvlan\nlink set mv0 netns blue'
only namespace macvlan
ip -n blue link delete mv0
ip link set wn0 netns blue
only namespace moved
ip -n blue link set wn0 netns 1

waive_all_but namespaces-unknown
attempt container unshare --pid --fork --mount-proc rdmacost reclaim --json --yes "$OTHERS" $F0

# The link is down again by the time that the window ends.
ip link set wn0 up
follow flap
(
	wait_for grep -q watching flap.err
	echo 1 >/sys/class/net/wn0/carrier
	echo 0 >/sys/class/net/wn0/carrier
) &
only link-flap flap --window 6
wait
attempt bare-had-link reclaim

# The machine changes while the question waits for its answer.
answer_after() {
	: >/tmp/asked
	{
		wait_for grep -qF '[y/N]' /tmp/asked
		"${@:2}"
		echo "$1"
	} | NO_COLOR=1 SHELL=/bin/sh script -qfec "rdmacost reclaim --window 0.1 ${ASKED-$F0}" /tmp/asked
}
attempt declined answer_after n true
attempt changed answer_after y ip address add 192.0.2.1/24 dev wn0
ip address flush dev wn0
attempt accepted answer_after y true
attempt accepted-restore rdmacost restore --all
ASKED='--allow had-link' attempt mixed answer_after y true
rdmacost restore --all >/dev/null

echo 1 >/sys/class/net/wn0/carrier
ip address add 192.0.2.1/24 dev wn0
add_rxe rxe0 wn0
record gid-report rdmacost --json
record gid-table ibv_devinfo -v -d rxe0
ibv_asyncwatch -d rxe0 >/dev/null &
has_context() { [[ $(rdma resource show rxe0) == *'ctx 1'* ]]; }
wait_for has_context
only rdma-process verbs
only rdma-open-file open-file
only rdma-process verbs-rdma-only --rdma-only
kill $!
wait

setup_nvme_of
only rdma-kernel-user nvme
