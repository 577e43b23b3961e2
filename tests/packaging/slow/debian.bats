#!/usr/bin/env bats
# The Debian packages, built from the source tarball.

load ../../helpers
load ../../lab/cache
load common

setup_file() {
	needs_git
	export PACKAGES=$BATS_FILE_TMPDIR
	cd "$PACKAGES" || return
	tar xf "$("$SOURCE_DIR/packaging/make-tarball")"
	cd rdmacost-*/ || return
	DEB_BUILD_OPTIONS='noopt noautodbgsym' logged dpkg-buildpackage --no-sign -z1
}

@test "lintian finds no error and no warning" {
	run -0 --separate-stderr lintian --fail-on error,warning "$PACKAGES"/*.changes
	same "$output" ''
}

@test "the package does not force MPI on a host" {
	lacks "$(dpkg-deb -f "$PACKAGES"/rdmacost_*.deb Depends)" mpi
	contains "$(dpkg-deb -f "$PACKAGES"/rdmacost_*.deb Suggests)" libopenmpi
}

@test "the profile without BPF asks for none of its tools, and the manual's command turns it off" {
	local command
	cd "$PACKAGES"/rdmacost-*/
	: >"$BATS_TEST_TMPDIR/status"
	run -1 dpkg-checkbuilddeps --admindir="$BATS_TEST_TMPDIR"
	contains "$output" 'linux-tools-generic | bpftool'
	run -1 dpkg-checkbuilddeps --admindir="$BATS_TEST_TMPDIR" -P pkg.rdmacost.nobpf
	lacks "$output" bpf
	lacks "$output" clang
	read -ra command < <(grep -o 'dpkg-buildpackage .*nobpf' docs/install.md)
	run -0 "${command[@]}" --rules-file='debian/rules -n' --rules-target=override_dh_auto_configure
	contains "$output" -Dbpf=disabled
}

@test "in a fresh root it installs with the timer off, runs, and purges without a trace" {
	local depends
	[ "$(id -u)" = 0 ] || skip "a fresh root needs root"
	cd "$PACKAGES"
	depends=$(dpkg-deb -f rdmacost_*.deb Depends | sed 's/([^)]*)//g; s/ //g')
	debian_mirrors >sources.list
	# shellcheck disable=SC2016
	logged mmdebstrap --variant=essential --include="$depends" \
		--customize-hook='cd "$1" && mkdir -p etc/udev/rules.d etc/systemd/system/timers.target.wants \
			var/lib/prometheus/node-exporter' \
		--customize-hook="$BATS_TEST_DIRNAME/in-fresh-root" '' /dev/null sources.list
	grep -q 'systemd/system/rdmacost-metrics.timer$' installed
	run -1 grep '^\./etc/.*rdmacost' installed
	json_is .kind report report.json
	grep -qx ./etc/systemd/system/rdmacost-reclaim.service used
	diff before purged
}
