# The functions of slot c have the driver ids of irdma, mlx5, mlx4, bnxt_re and efa.
walk=$RDMACOST_BUILD/tests/drivers/walk
driver=/sys/bus/pci/drivers/tablenic

# lay_out PARAMETER=VALUE...
lay_out() {
	local setting function
	for setting; do
		echo "${setting#*=}" >"/sys/module/tablenic/parameters/${setting%%=*}"
	done
	for function in 0000:00:0c.{0..3}; do
		echo "$function" >$driver/unbind
		echo "$function" >$driver/bind
	done
}

as_nobody_with_bpf() {
	as_nobody --inh-caps=+bpf,+perfmon --ambient-caps=+bpf,+perfmon "$@"
}

modprobe ib_core
insmod /modules/tablenic.ko
record no-driver rdmacost snapshot -

insmod /modules/irdma.ko
record other-types rdmacost --json
rmmod irdma

modprobe -a irdma mlx5_core mlx4_core bnxt_en
record paths "$walk" paths
record report rdmacost --json
record table rdmacost
record snapshot rdmacost snapshot /w/live.snapshot
record nobody as_nobody rdmacost --json
record capable as_nobody_with_bpf rdmacost --json
record namespace unshare --net --mount sh -c 'mount -t sysfs sysfs /sys && exec rdmacost --json'

# The first sample, and then the first to show the larger tables.
watch_growth() {
	local line
	rdmacost watch --interval 0.1 0000:00:0c.0 | {
		read -r line && echo "$line"
		lay_out direct=150
		timeout 120 grep -m 1 '"pci":"0000:00:0c.0"[^}]*"growth_bytes":[1-9]'
	}
}
record watch watch_growth

lay_out direct=1000
record too-much rdmacost --json

lay_out direct=100 slots=16
record large-pages "$walk" 65536 table_0 table_1
for damage in loop pointer size count owner; do
	lay_out damage=$damage
	record "$damage" "$walk" 65536 table_0 table_1 4096 table_2 table_3
done
lay_out damage=size slots=1
record damaged rdmacost --json

lay_out damage=none
echo integrity >/sys/kernel/security/lockdown
record integrity rdmacost --json
echo confidentiality >/sys/kernel/security/lockdown
record confidentiality rdmacost --json
record log dmesg --level=emerg,alert,crit,err,warn
