#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# kernels: 6.12

load ../../helpers
load ../../lab/lab

setup_file() {
	local checkout=$BATS_FILE_TMPDIR/checkout
	mkdir -m 700 "$checkout"
	mkdir "$checkout/tests"
	cp -a "$SOURCE_DIR/tests/lab" "$checkout/tests/"
	cp -a "$SOURCE_DIR/scripts" "$checkout/"
	install -D "$RDMACOST_BUILD/rdmacost" "$checkout/build/rdmacost"
	umask 077
	SOURCE_DIR=$checkout RDMACOST_BUILD=$checkout/build boot private-checkout.bash
}

@test "a guest's unprivileged user runs a build from a checkout that only its owner may enter" {
	recorded version
	same "$output" "$(rdmacost --version)"
}

@test "a strict umask on the host does not close the guest's own files" {
	recorded name
	same "$output" nobody
}
