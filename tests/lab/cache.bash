# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What any boot script needs from the host: kernels, test modules and a turn on the CPUs.

# shellcheck source=../../scripts/cache.bash
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/cache.bash"

# Keeps one of the machine's `nproc` slots until this process and its children end. Children that
# boot guests one after another share it.
take_slot() {
	local slots=/tmp/rdmacost-lab-slots count queue slot i
	[ -z "${LAB_HAS_SLOT:-}" ] || return 0
	export LAB_HAS_SLOT=1
	count=$(nproc)
	(umask 0 && for ((i = 0; i < count; i++)); do mkdir -p "$slots/$i"; done)
	# Only the head of the queue polls, so nobody starves.
	exec {queue}<"$slots"
	flock "$queue"
	for ((i = 0; ; i = (i + 1) % count)); do
		exec {slot}<"$slots/$i"
		! flock -n "$slot" || break
		exec {slot}<&-
		((i < count - 1)) || sleep 0.3
	done
	exec {queue}<&-
}

fetch_debian_12_lists() {
	mmdebstrap --quiet --variant=extract --mode=chrootless --include=debian-archive-keyring \
		--architectures=amd64 bookworm root || die "mmdebstrap cannot reach Debian 12"
	sed 's/\[[^]]*\] //' root/etc/apt/sources.list >sources.list
	private_apt_lists "Dir::Etc::TrustedParts \"$PWD/root/etc/apt/trusted.gpg.d\";"
}

# On any other release, this shell's apt gets Debian 12's lists. The machine's own stay as they are.
use_debian_12() {
	! grep -qx VERSION_CODENAME=bookworm /etc/os-release || return 0
	cached "$LAB_CACHE/debian-12" fetch_debian_12_lists
	export APT_CONFIG=$LAB_CACHE/debian-12/apt.conf
}

# An emulated CPU takes seconds to decompress a kernel. QEMU boots the ELF file through PVH.
extract_vmlinux() {
	local sectors offset length tool=xz
	sectors=$(od -An -tu1 -j497 -N1 "$1")
	read -r offset length < <(od -An -tu4 -j584 -N8 "$1")
	# The last four bytes of the payload are its size.
	dd if="$1" of=payload bs=1M iflag=skip_bytes,count_bytes status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
	[ "$(od -An -tx1 -N1 payload)" != ' 28' ] || tool=zstd
	"$tool" -dc <payload >vmlinux
	rm payload
}

# trim_kernel RELEASE: readies an unpacked kernel for a quick boot.
trim_kernel() {
	local release=$1
	extract_vmlinux "boot/vmlinuz-$release"
	(
		cd "lib/modules/$release/kernel" || exit
		rm -rf sound drivers/{gpu,media,iio,comedi,staging,net/wireless}
		mkdir -p fs/netfs # not in 5.10
		# The modules that guests load, for the same reason as the kernel.
		find crypto lib net drivers/{infiniband,nvme,virtio} drivers/net/*.ko* \
			drivers/net/{bonding,ethernet/{intel,mellanox}} fs/{9p,netfs,configfs} \
			-name '*.xz' -exec xz -d {} +
	)
	/sbin/depmod -b . "$release"
}

# unpack_kernel SERIES: one of Debian 12's, with its headers.
unpack_kernel() {
	local series=$1 meta=linux-image-$1-amd64 image headers release
	use_debian_12
	[ "$series" != 6.1 ] || meta=linux-image-amd64
	image=$(dependency "$meta" "^linux-image-${series}[.]")
	[ -n "$image" ] || die "apt knows no $series kernel behind $meta." \
		"The lab needs amd64, and apt-get update."
	release=${image#linux-image-}
	headers=linux-headers-$release
	unpack_packages "$image" "$headers" "$(dependency "$headers" 'common$')" \
		"$(dependency "$headers" kbuild)"
	sed -i "s|/usr/src|$PWD/usr/src|" "usr/src/$headers/Makefile"
	trim_kernel "$release"
}

# Without headers: the test driver needs the auxiliary bus of Linux 5.11.
unpack_debian_11_kernel() {
	local image
	use_debian bullseye amd64
	image=$(dependency linux-image-amd64 '^linux-image-5')
	unpack_packages "$image"
	rm -r apt
	trim_kernel "${image#linux-image-}"
}

# fetch_backports_lists [ARCHITECTURE]
fetch_backports_lists() {
	use_debian_12
	debian_mirrors | awk '$3 == "bookworm" && !found++ { print $1,
		"[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]", $2, "trixie-backports main" }' \
		>sources.list
	private_apt_lists 'APT::Update::Error-Mode "any";' \
		${1:+"APT::Architecture \"$1\"; APT::Architectures { \"$1\"; };"}
}

# from_backports COMMAND...: with today's lists of trixie-backports, so that `newest` keeps moving.
from_backports() {
	local lists
	lists=$LAB_CACHE/backports/$(date +%F)
	cached "$lists" fetch_backports_lists
	find "${lists%/*}" -mindepth 1 -maxdepth 1 -mtime +2 -exec rm -rf {} +
	APT_CONFIG=$lists/apt.conf "$@"
}

# backports_release SERIES|newest: nothing if Debian no longer offers that series.
backports_release() {
	if [ "$1" = newest ]; then
		dependency linux-image-amd64 '^linux-image-[0-9]' | grep . || die "no kernel in backports"
	else
		apt-cache pkgnames "linux-image-$1." | sed -n '/deb13-amd64$/p' | sort -V | tail -n 1
	fi | sed 's/^linux-image-//'
}

# unpack_image PACKAGE: into boot/ and lib/, wherever the release keeps them.
unpack_image() {
	local release=${1#linux-image-} image=$1 parts part
	# Since Linux 6.19 the image is split.
	mapfile -t parts < <(for part in base binary modules; do dependency "$image" "^linux-$part-"; done)
	unpack_packages "${parts[@]:-$image}"
	[ -d lib ] || ln -s usr/lib lib
	mkdir -p boot
	[ -f "boot/vmlinuz-$release" ] || cp "lib/modules/$release/vmlinuz" "boot/vmlinuz-$release"
}

# unpack_backport RELEASE: without headers, which need Debian 13's compiler.
unpack_backport() {
	unpack_image "linux-image-$1"
	trim_kernel "$1"
}

# build_module SOURCE KERNEL WITH_BTF INCLUDE...
build_module() {
	local source=$1 kernel=$2 with_btf=$3 flags=-Werror folder module
	for folder in "${@:4}"; do flags+=" -I$folder"; done
	[ "$with_btf" = yes ] || flags+=' -g0'
	cp -rL "$source/." .
	make -s -C "$kernel"/usr/src/linux-headers-*-amd64 M="$PWD" KCFLAGS="$flags" \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
	for module in ./*.ko; do
		[ "$with_btf" != yes ] ||
			LLVM_OBJCOPY=objcopy pahole -J --btf_base "$kernel/vmlinux" "$module"
		strip --strip-debug "$module"
	done
}

# content_key FOLDER...: changes when a file in one of them does.
content_key() {
	local folder
	for folder; do
		(cd "$folder" && find -L . -type f -print0 | sort -z | xargs -0r sha1sum)
	done | sha1sum | cut -c-16
}
