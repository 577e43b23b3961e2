# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# An arm64 system and kernel, unpacked from Debian's packages. apt works on lists of its own, so
# this machine's packages and architectures stay as they are. Each function fills the current folder.

# shellcheck source=../../lab/cache.bash
. "$SOURCE_DIR/tests/lab/cache.bash"

ARM64=$LAB_CACHE/arm64

fetch_lists() {
	debian_mirrors >sources.list
	private_apt_lists 'APT::Architecture "arm64";' 'APT::Architectures { "arm64"; };'
}

for_arm64() {
	APT_CONFIG=$ARM64/apt/apt.conf "$@"
}

unpack_system() {
	local deb folder
	for_arm64 apt-get -qq install --download-only --no-install-recommends bash busybox-static \
		coreutils iproute2 kmod libc6-dev lib{archive,bpf,ibverbs,json-c,mnl,smartcols,xxhash,zstd}-dev
	for deb in "$ARM64"/apt/cache/archives/*.deb; do dpkg -x "$deb" .; done
	for folder in bin sbin lib; do
		cp -a "$folder/." "usr/$folder/"
		rm -r "$folder"
		ln -s "usr/$folder" "$folder"
	done
	keep_links_inside usr
}

unpack_16k_kernel() {
	local image release headers
	image=$(for_arm64 dependency linux-image-6.12-arm64-16k '^linux-image-6')
	[ -n "$image" ] || die "apt knows no arm64 kernel with 16 KiB pages"
	release=${image#linux-image-}
	headers=linux-headers-$release
	for_arm64 unpack_packages "$image" "$headers" "$(for_arm64 dependency "$headers" 'common$')"
	# kbuild's own programs run on this machine.
	unpack_packages "$(for_arm64 dependency "$headers" kbuild)"
	sed -i "s|/usr/src|$PWD/usr/src|" "usr/src/$headers/Makefile"
	rm -rf "lib/modules/$release"/kernel/{sound,drivers/{gpu,media,iio,staging,net/wireless}}
	/sbin/depmod -b . "$release"
}

# unpack_4k_kernel 6.1|newest: without headers, so there are no test drivers for it.
unpack_4k_kernel() {
	local image
	if [ "$1" = newest ]; then
		fetch_backports_lists arm64
		export APT_CONFIG=$PWD/apt.conf
	else
		export APT_CONFIG=$ARM64/apt/apt.conf
	fi
	image=$(dependency linux-image-arm64 '^linux-image-[0-9]')
	unpack_image "$image"
	rm -rf lib/modules/*/kernel/{sound,drivers/{gpu,media,iio,staging,net/wireless}}
	/sbin/depmod -b . "${image#linux-image-}"
}

build_arm64_module() {
	cp -rL "$1/." .
	make -s -C "$ARM64"/kernel/usr/src/linux-headers-*-16k M="$PWD" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- KCFLAGS=-g0 CONFIG_DEBUG_INFO_BTF_MODULES= modules
}

# Leaves the test drivers' paths in MODULES.
prepare_arm64() {
	local source folder
	cached "$ARM64/apt" fetch_lists
	cached "$ARM64/sysroot" unpack_system
	cached "$ARM64/kernel" unpack_16k_kernel
	MODULES=()
	for source in "$SOURCE_DIR"/tests/{lab/weightnic,iommu/noted}; do
		folder=$ARM64/${source##*/}-$(content_key "$source")
		cached "$folder" build_arm64_module "$source"
		MODULES+=("$folder"/*.ko)
	done
}
