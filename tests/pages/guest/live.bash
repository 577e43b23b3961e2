insmod /modules/stacksfs.ko
modprobe overlay
stacks=/sys/kernel/debug/page_owner_stacks/show_stacks
counts=/sys/module/stacksfs/parameters
cd /tmp || exit
mkdir debug folder overlay empty
touch page_owner
ln -s $stacks link
mount -t debugfs none debug
mount --bind ${stacks%/*} folder
mount --bind $stacks page_owner
mount -t overlay none -o lowerdir=${stacks%/*}:empty overlay

record direct rdmacost pages $stacks
record link rdmacost pages link
record remount rdmacost pages debug/page_owner_stacks/../page_owner_stacks/show_stacks
record folder rdmacost pages folder/show_stacks
record renamed rdmacost pages page_owner
record overlay rdmacost pages overlay/show_stacks
record proc rdmacost pages /proc/self/root$stacks
record opens cat $counts/opens

record stdin rdmacost pages - <$stacks
record descriptor rdmacost pages /proc/self/fd/0 <$stacks
record reads cat $counts/opens $counts/reads

record page_owner rdmacost pages --json /sys/kernel/debug/page_owner
cp /sys/kernel/debug/page_owner saved
large_pages() {
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 \
		LD_PRELOAD=$RDMACOST_BUILD/tests/pages/large-pages.so rdmacost pages --json "$@"
}
record large-live large_pages /sys/kernel/debug/page_owner
record large-saved large_pages saved
record large-given large_pages --page-size 16K /sys/kernel/debug/page_owner
cat /proc/vmallocinfo >/w/vmallocinfo
record vmallocinfo rdmacost pages --json /proc/vmallocinfo
