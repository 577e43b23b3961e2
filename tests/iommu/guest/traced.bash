# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
tracing=/sys/kernel/tracing

mountpoint -q $tracing || mount -t tracefs tracefs $tracing
echo 1 | tee $tracing/events/iommu/{map,unmap}/enable >/dev/null
# The events name no device, so only one gets a driver. It sends nothing.
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
echo 0 >/sys/bus/pci/drivers_autoprobe
modprobe e1000e
echo 0000:00:0d.0 >/sys/bus/pci/drivers/e1000e/bind
ip link set "$(ls /sys/bus/pci/devices/0000:00:0d.0/net)" up

record records "$RDMACOST_BUILD/tests/reach" records 0000:00:0d.0
record events cat $tracing/trace
