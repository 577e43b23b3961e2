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

@test "the spec builds, and the package's commands find their parts" {
	cd "$BATS_TEST_TMPDIR"
	# Debian's rpm has an empty database, so it would miss every build dependency.
	logged rpmbuild -tb --nodeps --define "_topdir $PWD" --define "_dbpath $PWD/db" \
		--define 'optflags -O0' "$TARBALL"
	mkdir root
	rpm2cpio RPMS/*/rdmacost-[0-9]*.rpm | cpio -id --quiet -D root
	logged "$BATS_TEST_DIRNAME/use-parts" "$PWD/root/usr/bin/rdmacost"
	[ -f root/usr/lib/systemd/system/rdmacost-metrics.timer ]
}
