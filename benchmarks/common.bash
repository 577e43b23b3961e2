# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Sourced by a benchmark. It moves to the top of the tree, and sets RDMACOST_BUILD.
RDMACOST_BUILD=$(realpath -m "${RDMACOST_BUILD:-$(dirname "$0")/../build}")
export RDMACOST_BUILD
cd "$(dirname "$0")/.." || exit
# shellcheck source=../scripts/packages.bash
source scripts/packages.bash

# prepare [PACKAGE...]: installs those, and builds rdmacost.
prepare() {
	[ $# = 0 ] || install_packages "$@"
	scripts/run --version >/dev/null
}

# prepare_guest [PACKAGE...]: the same, with what the lab's guests need.
prepare_guest() {
	local lab
	mapfile -t lab < <(package_list tests/lab/packages)
	prepare "${lab[@]}" "$@"
}

# run_program NAME [ARGUMENT...]: one of meson.build. Its packages may be newer than the build.
run_program() {
	ninja -C "$RDMACOST_BUILD" -t query "benchmarks/$1" &>/dev/null ||
		meson setup --reconfigure "$RDMACOST_BUILD" >&2
	ninja -C "$RDMACOST_BUILD" "benchmarks/$1" >&2
	"$RDMACOST_BUILD/benchmarks/$1" "${@:2}"
}
