# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The real sos on the real mlx5, and the commands whose output people paste.
. "$SOURCE_DIR/tests/lab/drivers.bash"

UNWIRED=0000:01:00.0 WIRED=0000:01:00.1 VF=0000:01:00.3 SWITCH=0000:02:00.0
CREATE_MKEY=0x200 HOLD=$RDMACOST_BUILD/tests/drivers/hold-verbs

# With no spare keys, a registration asks firmware for one.
modprobe mlx5_core prof_sel=0
load_mlx5
modprobe ib_umad
echo secret-host >/proc/sys/kernel/hostname
ip link set lo up
raise $UNWIRED
raise $WIRED 203.0.113.77/24
echo 1 >$PCI/$WIRED/sriov_numvfs
ip netns add secret-tenant
ip link set "$(netdev_of $VF)" netns secret-tenant
devlink dev eswitch set pci/$SWITCH mode switchdev

knob $WIRED limit-opcode=$CREATE_MKEY
record refused "$HOLD" "$(rdma_of $WIRED)" 1 1
knob $WIRED limit-opcode=0
"$HOLD" "$(rdma_of $WIRED)" 1 1 >/tmp/job.out &
wait_for test -s /tmp/job.out

record live rdmacost --json
record live-iommu rdmacost iommu --json

record rdma-link rdma link
record ibv_devinfo ibv_devinfo
record ibstat ibstat
record lspci lspci -vv
# Some attributes cannot be read.
mkdir /tmp/class
cp -r /sys/class/infiniband/mlx5_1/ /tmp/class 2>/dev/null || true
tar -C /tmp -cf class.tar class

# sos would walk all of the tracing files.
umount -R /sys/kernel/debug /sys/kernel/tracing
cp /kernel/boot/config-* /boot
cp /usr/lib/os-release /etc
echo 12 >/etc/debian_version
tar -C /tmp -xf sos.tar
cd /tmp/sos || exit
# An emulated CPU is slow to start a program, so those that tell nothing of RDMA are left out.
set -f
commands=('ethtool -[!iS]*' 'devlink '{*sb,*trap,*resource,*dpipe,*param,*info,*port,*aux}'*'
	'ip '*{rule,cache,neigh,vrf,mroute,maddr,-6,-o,ethtool,stat,sysctl,' ss ',tables}'*' 'ip netns exec * route *'
	{ps,pidstat,iotop,modinfo,sysctl,'ls ',lsm,find,tc,bridge,netstat,nstat,ss,free,swapon,slabtop,hostnamectl,hostid,nm,if,networkctl,plotnetcfg,biosdevname,uptime,dkms,ibswitches,ibstatus,ibv_devices,pstree}'*')
files=(/proc/{kallsyms,net/*,*/oom_*,*/stack,*/cpuset} /sys/{kernel/*,firmware/*,module/[!m]*,class/net/*/statistics/*})
IFS=,
record sos python3 bin/sos report --batch --build --tmp-dir /tmp/sos --threads 1 --no-report \
	--config-file /dev/null --only-plugins "$(</w/plugins)" --skip-commands "${commands[*]}" \
	--skip-files "${files[*]}"
set +f
tar -cf /w/plain.tar sosreport-*
