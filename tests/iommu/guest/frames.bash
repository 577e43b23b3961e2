# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The walk of an I/O page table, against a driver that notes what it maps. Any IOMMU will do.

noted=/sys/module/noted/parameters

reach() {
	"$RDMACOST_BUILD/tests/reach" "$1" 0000:00:0b.0 "${@:2}"
}

insmod /modules/noted.ko
echo integrity >/sys/kernel/security/lockdown
record lockdown cat /sys/kernel/security/lockdown

record exact reach compare 1 0
record records reach records
record nodes cat $noted/node_bytes
record small reach pin 32 small 60000
echo $((64 * 1024 / $(sed -n 's/^Hugepagesize: *\([0-9]*\).*/\1/p' /proc/meminfo))) >/proc/sys/vm/nr_hugepages
record huge reach pin 64 huge 60000
record late reach pin 32 small -1

echo 1 >$noted/churn
reach job &
record churned reach compare 1000 51
record rounds cat $noted/rounds
record complaints grep -E 'WARNING:|BUG:|Oops' < <(dmesg)
