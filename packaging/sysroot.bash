# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the portable program is built against. It needs scripts/cache.bash.

# portable_sysroot ARCH GLIBC: its folder, which changes with this file.
portable_sysroot() {
	echo "$LAB_CACHE/portable/$1-$2-$(sha1sum <"${BASH_SOURCE[0]}" | cut -c-16)"
}

# Ubuntu 22.04's keyring is older than Debian 12. It does know Debian 11, which has a later one.
trust_debian_12() {
	! compgen -G '/usr/share/keyrings/debian-archive-bookworm-*' >/dev/null || return 0
	unpack_debian keys bullseye x86_64 debian-archive-keyring
	export KEYRING_ROOT=$PWD/keys
}

# unpack_debian FOLDER SUITE ARCH PACKAGE...
unpack_debian() (
	mkdir "$1"
	cd "$1" || exit
	use_debian "$2" "$([ "$3" = x86_64 ] && echo amd64 || echo arm64)"
	unpack_packages "${@:4}"
	rm -r apt
	keep_links_inside .
)

# unpack_portable_sysroot ARCH GLIBC: ./glibc is RHEL 8's 2.28 or Debian 11's 2.31, and ./debian has
# Debian 12's other libraries. Their static archives call nothing that 2.28 lacks.
unpack_portable_sysroot() {
	echo "Fetching glibc $2 and Debian 12's libraries for $1"
	if [ "$2" = 2.28 ]; then
		unpack_conda --no-deps "sysroot_linux-${1#x86_}=2.28"
		mv conda/*/sysroot glibc
		rm -r conda
	else
		unpack_debian glibc bullseye "$1" libc6 libc6-dev
	fi
	trust_debian_12
	unpack_debian debian bookworm "$1" linux-libc-dev libgcc-12-dev libmnl0 libsmartcols1 \
		zlib1g-dev lib{archive,bpf,elf,json-c,mnl,smartcols,xxhash}-dev
	sed -i "s|=/usr|=$PWD/debian/usr|" debian/usr/lib/*/pkgconfig/*.pc
}
