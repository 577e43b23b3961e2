# shellcheck source=reads.bash
. "$SOURCE_DIR/tests/trace/guest/reads.bash"
setup_disk
run=/sys/module/mapper/parameters/run

# 300 entries take a chained list, and do not fit in 16 address bits.
record callers rdmacost trace dma --callers --json --write /w/callers.json -- sh -ec "
	/tmp/reads
	insmod /modules/mapper.ko
	echo 300 5 64 >$run
	echo 300 2 16 >$run
	echo from the command
	exit 7"
record table rdmacost trace dma --callers --events --device nvme0n1 --device 00:08.1 -- \
	sh -c "/tmp/reads; echo 300 5 64 >$run"

# interrupt NAME WORK OPTION...: WORK is done while the tracer is stopped, then comes Ctrl-C.
interrupt() {
	rdmacost trace dma "${@:3}" >"/tmp/$1" 2>"/tmp/$1.err" &
	wait_for grep -q 'until Ctrl-C' "/tmp/$1.err"
	bpftool link list >/w/attached
	kill -STOP $!
	echo "$2" >$run
	kill -INT $!
	kill -CONT $!
	record "$1" wait $!
	cp "/tmp/$1" "/w/$1.out"
	bpftool link list >/w/detached
}
interrupt lines '2 3 64' --events --json
# More calls than the event buffer holds.
interrupt flood '1 23000 64' --events

modprobe dummy
ip link add soft0 type dummy
add_rxe rxe0 soft0
record rxe rdmacost trace dma --device rxe0 --seconds 0.1 --json
record not-found rdmacost trace dma -- /no/such/program
# shellcheck disable=SC2016
record terminated rdmacost trace dma -- sh -c 'kill -TERM $PPID; exec sleep 60'

# The session's leader exits, so the kernel hangs up on its group. timeout has left that group.
hang_up() {
	(
		trap : HUP
		rdmacost trace dma -- timeout 60 sh -c ': >/tmp/started; exec sleep 30'
		echo $? >/tmp/hung-up
	) &
	wait_for test -e /tmp/started
}
setsid -cw bash -c "$(declare -f wait_for hang_up); hang_up" </dev/tty2 >/dev/null 2>&1
wait_for test -s /tmp/hung-up
record hung-up cat /tmp/hung-up

record nobody as_nobody rdmacost trace dma --seconds 1
mount -t tmpfs none /sys/kernel/btf
record no-btf rdmacost trace dma --seconds 1
umount /sys/kernel/btf
echo integrity >/sys/kernel/security/lockdown
record integrity rdmacost trace dma --json --write /w/integrity.json -- /tmp/reads
echo confidentiality >/sys/kernel/security/lockdown
record lockdown rdmacost trace dma --seconds 1
