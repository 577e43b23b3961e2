#!/usr/bin/env bats
# The source tarball, and the RPMs that are built from it.

load ../../helpers
load common

setup_file() {
	needs_git
	TARBALL=$("$SOURCE_DIR/packaging/make-tarball" "$BATS_FILE_TMPDIR")
	export TARBALL
}

@test "the tarball, the spec and the Debian changelog have the program's version" {
	local version
	version=$(rdmacost --version | cut -d ' ' -f 2)
	same "${TARBALL##*/}" "rdmacost-$version.tar.gz"
	same "$(rpmspec -q --srpm --qf '%{version}' "$SOURCE_DIR/packaging/rdmacost.spec")" "$version"
	same "$(dpkg-parsechangelog -l "$SOURCE_DIR/debian/changelog" -S Version)" "$version"
}

@test "one commit always gives the same tarball" {
	cmp "$TARBALL" "$("$SOURCE_DIR/packaging/make-tarball" "$BATS_TEST_TMPDIR")"
}

@test "the spec builds with the distribution's flags, and the package's commands find their parts" {
	cd "$BATS_TEST_TMPDIR"
	# Debian's rpm has an empty database, so it would miss every build dependency.
	logged rpmbuild -tb --nodeps --define "_topdir $PWD" --define "_dbpath $PWD/db" \
		--define 'optflags -O0' --define 'build_ldflags -Wl,-z,nodelete' "$TARBALL"
	mkdir root
	rpm2cpio RPMS/*/rdmacost-[0-9]*.rpm | cpio -id --quiet -D root
	logged "$BATS_TEST_DIRNAME/use-parts" "$PWD/root/usr/bin/rdmacost"
	[ -f root/usr/lib/systemd/system/rdmacost-metrics.timer ]
	contains "$(readelf -d root/usr/libexec/rdmacost/*.so)" NODELETE
}

@test "the spec asks for BPF's tools, but not on RHEL 8" {
	local query=(rpmspec -q --buildrequires "$SOURCE_DIR/packaging/rdmacost.spec")
	contains "$("${query[@]}" --define 'rhel 9')" 'pkgconfig(libbpf) >= 1.0'
	lacks "$("${query[@]}" --without bpf)" bpf
	lacks "$("${query[@]}" --define 'rhel 8')" bpf
	contains "$(rpmspec -P --define 'rhel 8' "${query[-1]}")" -Dbpf=disabled
}
