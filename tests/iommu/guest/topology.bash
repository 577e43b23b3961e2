# QEMU's arguments for two more functions of the test driver, each beside a stand-in for a GPU.
#   00:0c.0, a root port with ACS:  01:00.0 GPU and 01:00.2 NIC
#   02:00.0, a switch without ACS:  04:00.3 NIC and 05:00.0 GPU
# The driver names its devices after their function numbers, so those must differ.
# shellcheck disable=SC2034
GPU_TOPOLOGY=(
	-device 'pcie-root-port,id=port1,chassis=1,addr=c.0'
	-device 'secondary-vga,bus=port1,addr=0.0,multifunction=on'
	-device 'pci-testdev,bus=port1,addr=0.2'
	-device 'pcie-root-port,id=port2,chassis=2,addr=d.0'
	-device 'x3130-upstream,id=switch,bus=port2'
	-device 'xio3130-downstream,id=left,bus=switch,chassis=3,addr=0.0'
	-device 'xio3130-downstream,id=right,bus=switch,chassis=4,addr=1.0'
	-device 'edu,bus=left,addr=0.0,multifunction=on'
	-device 'pci-testdev,bus=left,addr=0.3'
	-device 'secondary-vga,bus=right'
)
