# Real libibverbs and a real kernel.

programs=$RDMACOST_BUILD/tests/libah
tracing=/sys/kernel/tracing
setup_rxe

# The kernel's own count of the handles that it made and destroyed.
printf 'p:made rxe_create_ah\np:gone rxe_destroy_ah\n' >$tracing/kprobe_events
in_kernel="awk '{ n[\$1] = \$2 } END { print n[\"made\"] - n[\"gone\"] }' $tracing/kprobe_profile"

# watch NAME ARGUMENT...
watch() {
	record "$1" rdmacost ah --json --write "/w/$1.json" "${@:2}"
}

record alone "$programs/hold" 100000
echo 1 >$tracing/events/kprobes/enable
watch few-counted -- "$programs/hold" 100 "$in_kernel"
watch shared --share -- "$programs/hold" 100000 "$in_kernel"
echo 0 >$tracing/events/kprobes/enable

pingpong='ibv_ud_pingpong -g 1 -n 20 -s 512 -c'
for mode in count share; do
	options=(--max-age 1000)
	[ $mode = count ] || options+=(--share)
	watch "pingpong-$mode" "${options[@]}" -- timeout 120 sh -c "$pingpong &
		until ss -Hltn | grep -q 18515; do sleep 0.1; done; $pingpong 192.0.2.1 && wait \$!"
	watch "local-$mode" "${options[@]}" -- "$programs/load-locally" "$programs/datagrams-module.so"
done
watch private --share -- "$programs/private-handle"
watch private-from-wc --share -- "$programs/private-handle" from_wc
record example "$programs/example"
record nobody as_nobody rdmacost ah --json --share --max-age 1000 -- "$programs/hold" 10
record table rdmacost ah -- "$programs/hold" 1000
