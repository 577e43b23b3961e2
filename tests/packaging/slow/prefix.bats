#!/usr/bin/env bats
# One build from a fresh clone, installed under an odd prefix. The clone is then removed.

load ../../helpers
load common

setup_file() {
	needs_git
	export PREFIX="$BATS_FILE_TMPDIR/odd prefix é 100%"
	cd "$BATS_FILE_TMPDIR" || return
	logged git clone "file://$SOURCE_DIR" clone
	logged meson setup clone/build clone --prefix "$PREFIX" --buildtype=plain \
		-Dauto_features=enabled -Dtests=disabled
	logged meson install -C clone/build
	rm -rf clone
}

@test "every command finds its parts" {
	logged "$BATS_TEST_DIRNAME/use-parts" "$PREFIX/bin/rdmacost"
}

@test "the manual is installed, with the page of ids" {
	contains "$(<"$PREFIX/share/man/man7/rdmacost-ids.7")" 'peer'
	[ -f "$PREFIX/share/doc/rdmacost/docs/reclaim.md" ]
}

@test "it still does once the tree is moved, and through a link" {
	cp -a "$PREFIX" "$BATS_TEST_TMPDIR/moved"
	ln -s moved/bin/rdmacost "$BATS_TEST_TMPDIR/link"
	logged "$BATS_TEST_DIRNAME/use-parts" "$BATS_TEST_TMPDIR/link"
	run -0 "$BATS_TEST_TMPDIR/link" ah -- cat /proc/self/maps
	contains "$output" "$BATS_TEST_TMPDIR/moved/libexec"
}

@test "the units and the epilog name the installed program" {
	run -0 systemd-analyze verify --man=no "$PREFIX"/lib/systemd/system/rdmacost-metrics.{service,timer}
	lacks "$output" rdmacost-metrics
	eval "$(grep '^rdmacost=' "$PREFIX/share/rdmacost/slurm-epilog")"
	same "$rdmacost" "$PREFIX/bin/rdmacost"
	[ -x "$PREFIX/share/rdmacost/slurm-epilog" ]
}

@test "each command's manual page is installed, and both completions" {
	local command
	for command in $("$PREFIX/bin/rdmacost" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'); do
		[ -s "$PREFIX/share/man/man1/rdmacost-$command.1" ] || flunk "no page for $command"
	done
	[ -s "$PREFIX/share/bash-completion/completions/rdmacost" ]
	[ -s "$PREFIX/share/zsh/site-functions/_rdmacost" ]
}
