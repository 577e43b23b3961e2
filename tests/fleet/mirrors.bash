# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# This machine's own Debian mirrors, as the lines of a sources.list.
debian_mirrors() {
	# shellcheck disable=SC2016
	apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u
}
