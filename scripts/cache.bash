# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Packages that are unpacked into a cache and never installed, for builds and for the lab.

export LAB_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/rdmacost-lab/v1

die() {
	echo "${SPEAKER:-lab}: $*" >&2
	exit 125
}

# Ends with the status that makes a test count as skipped.
unavailable() {
	echo "${SPEAKER:-lab}: $*" >&2
	exit 77
}

# cached FOLDER COMMAND...: runs COMMAND inside FOLDER, unless some run has finished it already.
cached() {
	local folder=$1
	[ ! -e "$folder/.done" ] || return 0
	mkdir -p "${folder%/*}"
	(
		flock 9
		[ ! -e "$folder/.done" ] || exit 0
		rm -rf "$folder"
		mkdir "$folder"
		cd "$folder" || exit
		"${@:2}"
		touch .done
	) 9>"$folder.lock" >&2
}

# The Debian mirrors that this shell's apt uses, as the lines of a sources.list.
debian_mirrors() {
	# shellcheck disable=SC2016
	apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u
}

# private_apt_lists [SETTING...]: writes apt.conf for ./sources.list, and fetches its lists here.
private_apt_lists() {
	mkdir -p lists/partial cache/archives/partial empty
	cat >apt.conf <<-END
		$*
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Debug::NoLocking "true";
		Dir::Cache "$PWD/cache";
		Dir::Etc::Parts "$PWD/empty";
		Dir::Etc::SourceList "$PWD/sources.list";
		Dir::Etc::SourceParts "$PWD/empty";
		Dir::State::Lists "$PWD/lists";
		Dir::State::Status "/dev/null";
		$(apt-config dump | grep -i '^Acquire::https\?::Proxy' || true)
	END
	APT_CONFIG=$PWD/apt.conf apt-get -qq update
}

# mirror_of LABEL DEFAULT: where this machine's apt gets that archive of Debian's.
mirror_of() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | awk -v uri="$2" \
		'NR == 1 { uri = $0 } END { print uri }'
}

# debian_sources SUITE: the lines of a sources.list for any release, with its security updates.
debian_sources() {
	local deb="deb [signed-by=${KEYRING_ROOT:-}/usr/share/keyrings/debian-archive-keyring.gpg]"
	echo "$deb $(mirror_of Debian http://deb.debian.org/debian) $1 main"
	# Debian 11's have ended, and a mirror may list files that it does not hold.
	[ "$1" != bullseye ] || return 0
	echo "$deb $(mirror_of Debian-Security http://deb.debian.org/debian-security) $1-security main"
}

# use_debian SUITE ARCHITECTURE: this shell's apt gets today's lists of that release, in ./apt.
use_debian() {
	local log
	mkdir apt
	debian_sources "$1" >apt/sources.list
	if ! log=$(cd apt && LC_ALL=C private_apt_lists "APT::Architecture \"$2\";" \
		"APT::Architectures { \"$2\"; };" 'APT::Update::Error-Mode "any";' 2>&1); then
		[[ $log != *'does not have a Release file'* ]] || unavailable "the mirror has no Debian $1"
		die "cannot fetch the lists of Debian $1:" "$log"
	fi
	export APT_CONFIG=$PWD/apt/apt.conf
}

# dependency PACKAGE PATTERN: the first dependency that matches.
dependency() {
	{ apt-cache depends "$1" 2>/dev/null || true; } |
		awk -v want="$2" '$1 ~ /Depends/ && $2 ~ want && !found++ { print $2 }'
}

unpack_packages() {
	local deb
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" || die "cannot download $*"
	for deb in ./*.deb; do
		dpkg -x "$deb" .
		rm "$deb"
	done
}

# keep_links_inside FOLDER: the linker would follow an absolute link out of this sysroot.
keep_links_inside() {
	local link
	find "$1" -type l -lname '/*' | while read -r link; do
		ln -sfnr "$PWD$(readlink "$link")" "$link"
	done
}

# unpack_conda PACKAGE...: from conda-forge, into ./conda.
unpack_conda() {
	local log
	command -v micromamba >/dev/null ||
		unavailable "this needs micromamba on the path, to fetch RHEL 8's files from conda-forge." \
			"docs/install.md says where to get it."
	# Its --quiet would hide the cause of a failure too.
	log=$(micromamba create --yes --prefix "$PWD/conda" --override-channels -c conda-forge "$@" 2>&1) ||
		die "cannot fetch ${*: -1} from conda-forge:"$'\n'"$(tail -n 15 <<<"$log")"
}
