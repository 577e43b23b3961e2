# Installs Debian or Ubuntu packages, as root or through sudo. Elsewhere it lists them.

# package_list FILE...: the names in those files, without comments.
package_list() {
	sed 's/#.*//' "$@" | tr -s ' \t' '\n' | grep . | sort -u
}

is_installed() {
	[ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | head -n 1)" = installed ]
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		echo "This needs root, and there is no sudo: $*" >&2
		return 1
	fi
}

# install_packages NAME...: "a|b" takes the first that the distribution has.
install_packages() {
	local wanted name missing=() chosen=()
	if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian or Ubuntu. Install your distribution's equivalents of:" >&2
		echo "$*" | fold -s -w 78 | sed 's/^/  /' >&2
		return 0
	fi
	for wanted; do
		for name in ${wanted//|/ }; do
			! is_installed "$name" || continue 2
		done
		missing+=("$wanted")
	done
	[ ${#missing[@]} -gt 0 ] || return 0

	echo "Installing: ${missing[*]}" >&2
	# One broken third-party source must not stop us: the install says if a package is missing.
	as_root apt-get update -qq >&2 || true
	for wanted in "${missing[@]}"; do
		for name in ${wanted//|/ }; do
			# Not through grep -q: under pipefail, an apt-cache that is cut short counts as a no.
			[[ $(apt-cache show "$name" 2>/dev/null) != *$'\nFilename:'* ]] || break
		done
		chosen+=("$name")
	done
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
		"${chosen[@]}" </dev/null >&2
}

# clang's sanitizer runtime is named after the version of the default clang.
clang_runtime_package() {
	echo "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev|libclang-common-$(clang -dumpversion | cut -d. -f1)-dev"
}
