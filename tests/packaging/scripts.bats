#!/usr/bin/env bats
# What the scripts share, over stand-ins for apt.

load ../helpers

@test "of two names, the first that apt has is installed, however much apt says of it" {
	# shellcheck source=../../scripts/packages.bash
	. "$SOURCE_DIR/scripts/packages.bash"
	command -v apt-get >/dev/null || skip "this is not Debian or Ubuntu"
	set -o pipefail
	# shellcheck disable=SC2317
	as_root() { echo "$*"; }
	# shellcheck disable=SC2317
	apt-cache() {
		[[ $2 == virtual-* ]] || { printf 'Package: %s\nFilename: a.deb\n' "$2" && seq 100000; }
	}
	run -0 install_packages 'real-a|virtual-b' 'virtual-c|real-d'
	same "${lines[-1]##*recommends }" 'real-a real-d'
}
