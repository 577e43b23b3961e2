# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/figures-common.bash"

function=0000:01:00.0

# traced NAME ARGUMENT...
traced() {
	record "$1" rdmacost trace alloc --json --top 1000 --write "/w/$1.json" "${@:2}"
	# i40e opens irdma after modprobe has returned.
	wait_for rdma_of $function
	truth $function table_bytes >"$1.truth"
}

close_irdma() {
	modprobe -r irdma
	wait_for truth_is $function table_bytes 0
}

modprobe -a i40e ib_uverbs
record closed rdmacost pages --json /proc/vmallocinfo
load_irdma $function
truth $function table_bytes >open.truth
record open rdmacost pages --json /proc/vmallocinfo
record open-table rdmacost pages --top 0 /proc/vmallocinfo

# The two commands that the note advises, as it prints them.
mapfile -t advice < <(tr -s ' \n' ' ' <open-table.out | grep -o "'rdmacost [^']*'" | tr -d "'")
record advised-report sh -c "${advice[0]} --json"
close_irdma
record advised-trace sh -c "${advice[1]/DRIVER/irdma}"
truth $function table_bytes >advised-trace.truth

# A start that is sure to be late, and an end that is sure to be past the default limit.
close_irdma
traced late --linger 11 -- sh -c '(sleep 5; modprobe irdma) &'

close_irdma
traced cut --seconds 1 -- sh -c 'sleep 2; modprobe irdma'

raise $function
truth $function table_bytes >whole.truth
look_bare bare
weigh whole
