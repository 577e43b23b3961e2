# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the portable program is built against. It needs scripts/cache.bash.

# portable_sysroot ARCH: its folder, which changes with this file.
portable_sysroot() {
	echo "$LAB_CACHE/portable/$1-$(sha1sum <"${BASH_SOURCE[0]}" | cut -c-16)"
}

# Ubuntu 22.04's keyring is older than Debian 12. It does know Debian 11, which has a later one.
trust_debian_12() {
	! compgen -G '/usr/share/keyrings/debian-archive-bookworm-*' >/dev/null || return 0
	mkdir keys
	(
		cd keys || exit
		use_debian bullseye amd64
		unpack_packages debian-archive-keyring
		rm -r apt
	)
	export KEYRING_ROOT=$PWD/keys
}

# unpack_portable_sysroot ARCH: ./glibc is RHEL 8's, and ./debian has Debian 12's other libraries.
# Their static archives call nothing that glibc 2.28 lacks, or the link would fail.
unpack_portable_sysroot() {
	local conda=64 debian=amd64 link
	[ "$1" = x86_64 ] || conda=aarch64 debian=arm64
	echo "Fetching glibc 2.28 and Debian 12's libraries for $1"
	unpack_conda --no-deps "sysroot_linux-$conda=2.28"
	mv conda/*/sysroot glibc
	rm -r conda

	trust_debian_12
	mkdir debian
	(
		cd debian || exit
		use_debian bookworm $debian
		unpack_packages linux-libc-dev libgcc-12-dev libmnl0 libsmartcols1 zlib1g-dev \
			lib{archive,bpf,elf,json-c,mnl,smartcols,xxhash}-dev
		rm -r apt
		sed -i "s|=/usr|=$PWD/usr|" usr/lib/*/pkgconfig/*.pc
		find usr -type l -lname '/*' | while read -r link; do
			ln -sfnr "$PWD$(readlink "$link")" "$link"
		done
	)
}
