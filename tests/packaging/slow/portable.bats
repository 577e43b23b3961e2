#!/usr/bin/env bats
# What make-portable gives, run on glibc 2.28 with Debian 11's libmnl and libsmartcols and nothing
# else. PORTABLE_ARCH is x86_64 or aarch64. PORTABLE_FILE may name a program that is built already.

load ../../helpers
load ../../lab/lab
load common

ARCH=${PORTABLE_ARCH:-x86_64}
ROOT=$RECORDS/root
PROGRAM=$ROOT/rdmacost

fill_root() (
	set -e
	# shellcheck source=../../../scripts/cache.bash
	. "$SOURCE_DIR/scripts/cache.bash"
	# shellcheck source=../../../packaging/sysroot.bash
	. "$SOURCE_DIR/packaging/sysroot.bash"
	sysroot=$(portable_sysroot "$ARCH" 2.28) old=$LAB_CACHE/debian-11-$ARCH
	cached "$sysroot" unpack_portable_sysroot "$ARCH" 2.28
	cached "$old" unpack_debian libraries bullseye "$ARCH" libmnl0 libsmartcols1
	mkdir -p "$ROOT/lib64"
	ln -sfn lib64 "$ROOT/lib"
	cp -L "$sysroot"/glibc/lib/ld-linux-*.so.? "$ROOT/lib64/"
	cp -L "$sysroot"/glibc/lib64/lib{c.so.6,m.so.6,dl.so.2,pthread.so.0} \
		"$old"/libraries/usr/lib/*/lib{mnl.so.0,smartcols.so.1} "$ROOT/lib64/"
)

setup_file() {
	export -f fill_root
	export ARCH ROOT SOURCE_DIR
	logged_or_skip bash -c fill_root
	if [ -n "${PORTABLE_FILE:-}" ]; then
		cp "$PORTABLE_FILE" "$PROGRAM"
	else
		logged "$SOURCE_DIR/packaging/make-portable" --arch "$ARCH" "$PROGRAM"
	fi
}

# on_old_libc PROGRAM [ARGUMENT...]
on_old_libc() {
	local emulator=()
	[ "$ARCH" = "$(uname -m)" ] || emulator=("qemu-$ARCH")
	"${emulator[@]}" "$ROOT"/lib64/ld-linux-* --inhibit-cache --library-path "$ROOT/lib64" "$@"
}

# newest_version PREFIX: of the symbol versions that the program needs.
newest_version() {
	readelf -V "$PROGRAM" | grep -oE "Name: $1_[0-9.]+" | cut -d _ -f 2 | sort -V | tail -n 1
}

@test "it needs the pinned libraries and no other, from the system's own folders" {
	run -0 readelf -d "$PROGRAM"
	same "$(sed -n 's/.*(NEEDED).*\[\(lib.*\)\]/\1/p' <<<"$output" | LC_ALL=C sort | paste -sd ' ')" \
		'libc.so.6 libdl.so.2 libm.so.6 libmnl.so.0 libpthread.so.0 libsmartcols.so.1'
	lacks "$output" PATH
	contains "$output" 'NOW PIE'
}

@test "it needs no symbol that is newer than RHEL 8's glibc 2.28, util-linux 2.32 and libmnl 1.0.4" {
	local limit version
	for limit in GLIBC=2.28 SMARTCOLS=2.32 LIBMNL=1.2; do
		version=$(newest_version "${limit%=*}")
		[ -n "$version" ] && printf '%s\n' "$version" "${limit#*=}" | sort -CV ||
			flunk "it needs ${limit%=*} $version"
	done
}

@test "on glibc 2.28 it reads and writes captures, plans, and reports on this machine" {
	cd "$BATS_TEST_TMPDIR"
	contains "$(on_old_libc "$ROOT/lib64/libc.so.6")" 'version 2.28'
	on_old_libc "$PROGRAM" snapshot --example spark spark.snapshot
	gzip spark.snapshot
	run -0 on_old_libc "$PROGRAM" --from spark.snapshot.gz
	contains "$output" '570.5 MiB'
	run -0 on_old_libc "$PROGRAM" reclaim --example edge-box --rdma-only --driver irdma --dry-run
	contains "$output" 0000:b5:00.3
	run -0 --separate-stderr on_old_libc "$PROGRAM" --json
	json_is '.host.total_bytes / 1024' "$(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)"
}

@test "it runs on this machine's newer libraries too" {
	[ "$ARCH" = "$(uname -m)" ] || skip "it is for another architecture"
	same "$("$PROGRAM" --example spark -v)" "$(rdmacost --example spark -v)"
}

@test "in a root of only those files, its BPF reads the real mlx5's tables exactly" {
	local cards
	mapfile -t cards < <(card 1 connectx pages=8192)
	if [ "$ARCH" = x86_64 ]; then
		boot portable.bash -- "${cards[@]}"
	else
		"$BATS_TEST_DIRNAME/../arm64/guest" "$BATS_TEST_DIRNAME/portable.bash" "$RECORDS" \
			"${cards[@]}" 3>&-
	fi
	recorded report
	json_is '.functions[] | select(.pci == "0000:01:00.0").memory | [.method, .bytes]' \
		"[\"driver-tables\",$(($(sed -n 's/^pages=//p' "$RECORDS/card") * 4096))]"
}

@test "make-portable refuses bad arguments before it builds" {
	local make=$SOURCE_DIR/packaging/make-portable
	cd "$BATS_TEST_TMPDIR"
	run -2 "$make"
	contains "$output" usage:
	run -2 "$make" --arch
	contains "$output" usage:
	run -2 "$make" --arch sparc file
	contains "$output" "no architecture 'sparc'"
	run -2 "$make" .
	contains "$output" 'not a regular file'
	run -2 "$make" absent/file
	contains "$output" 'cannot write into absent'
}

@test "without micromamba, as on a fresh Debian, the file runs on glibc 2.28 too" {
	cd "$BATS_TEST_TMPDIR"
	mkdir bin
	find /usr/bin /usr/sbin -maxdepth 1 -xtype f ! -name micromamba -exec cp -snt bin {} +
	logged_or_skip env PATH="$PWD/bin" "$SOURCE_DIR/packaging/make-portable" --arch "$ARCH" file
	run -1 cmp -s file "$PROGRAM"
	same "$(readelf -d file | grep NEEDED | sort)" "$(readelf -d "$PROGRAM" | grep NEEDED | sort)"
	same "$(on_old_libc ./file --example spark -v)" "$(on_old_libc "$PROGRAM" --example spark -v)"
}

@test "Debian 12's lists are verified with a keyring that ends at Debian 11, as Ubuntu 22.04's" {
	[ "$(id -u)" = 0 ] || skip "hiding a file needs root"
	cd "$BATS_TEST_TMPDIR"
	mkdir old
	cp /usr/share/keyrings/debian-archive-bullseye-automatic.gpg old/debian-archive-keyring.gpg
	# shellcheck disable=SC2016
	logged_or_skip unshare --mount bash -ec 'mount --bind old /usr/share/keyrings
		. "$0/scripts/cache.bash" && . "$0/packaging/sysroot.bash"
		trust_debian_12
		use_debian bookworm amd64
		unpack_packages libmnl0' "$SOURCE_DIR"
	[ -e usr/lib/x86_64-linux-gnu/libmnl.so.0 ]
}

@test "-Dportable=true fails where a library has no static form" {
	[ "$(id -u)" = 0 ] || skip "hiding a file needs root"
	# shellcheck disable=SC2016
	run -1 unshare --mount sh -c 'mount --bind /dev/null "$0" && exec "$@"' \
		"$(pkg-config --variable=libdir json-c)/libjson-c.a" \
		meson setup "$BATS_TEST_TMPDIR/build" "$SOURCE_DIR" -Dportable=true -Dauto_features=disabled
	contains "$output" "static library 'json-c' not found"
}
