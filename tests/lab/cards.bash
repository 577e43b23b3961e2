# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The emulated cards, from the host's side: building them, and machines made of them.
# Building needs cache.bash.

CARDS_SOURCE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/cards

qemu_version() {
	dpkg-query -W -f '${source:Version}' qemu-system-common
}

# The cards are preloaded into the stock QEMU, whose internal interfaces change with each series.
cards_fit_qemu() {
	[[ $(qemu_version) == 1:7.2[+.]* ]]
}

# QEMU's own headers, a few that its build generates, and the layouts of mlx5's firmware messages.
unpack_card_headers() {
	local headers
	headers=$(dependency "$(dependency linux-headers-6.12-amd64 '^linux-headers')" 'common$')
	unpack_packages "$headers"
	mv usr/src/*/include/linux/mlx5/mlx5_ifc*.h .
	rm -rf usr lib
	debian_mirrors | sed 's/^deb /deb-src /' >sources.list
	private_apt_lists
	APT_CONFIG=$PWD/apt.conf apt-get -qq source qemu >log 2>&1 || die "cannot fetch QEMU:" "$(<log)"
	mv qemu-*/ qemu
	mkdir build
	(
		cd build &&
			../qemu/configure --target-list=x86_64-softmmu --without-default-features \
				--enable-modules --disable-docs --disable-tools --disable-install-blobs \
				--with-git-submodules=ignore &&
			ninja qapi/qapi-builtin-types.h config-poison.h
	) >log 2>&1 || die "cannot configure QEMU:" "$(tail log)"
	rm -rf qemu_* lists cache
	find qemu -mindepth 1 -maxdepth 1 ! -name include -exec rm -rf {} +
}

# Leaves the compiler's flags for the cards in CARD_FLAGS.
prepare_card_flags() {
	local headers
	headers=$LAB_CACHE/card-headers-$(qemu_version | tr -c 'a-z0-9.\n' -)
	cached "$headers" unpack_card_headers
	read -ra CARD_FLAGS < <(pkg-config --cflags glib-2.0 | sed 's/-I/-isystem/g')
	CARD_FLAGS+=(-D_GNU_SOURCE -Wall -Werror "-isystem$headers"{,/build,/qemu/include})
}

# Leaves the object to preload into QEMU in CARDS.
prepare_cards() {
	local folder
	prepare_card_flags
	folder=$LAB_CACHE/cards-$(qemu_version | tr -c 'a-z0-9.\n' -)-$(content_key "$CARDS_SOURCE")
	cached "$folder" gcc -shared -fPIC -fvisibility=hidden -O2 "${CARD_FLAGS[@]}" -o cards.so \
		"$CARDS_SOURCE"/*.c "$CARDS_SOURCE"/*/*.c
	# shellcheck disable=SC2034 # for the caller
	CARDS=$folder/cards.so
}

# card NUMBER MODEL KNOBS...: QEMU's arguments, one a line, for a card on bus NUMBER with one
# function for each KNOBS. Give the cards in the order of their numbers, from 1.
card() {
	local bus=slot$1 model=$2 function=0 knobs
	printf '%s\n' -device "pcie-root-port,id=$bus,chassis=$1,addr=0x1$1,pref64-reserve=512M"
	for knobs in "${@:3}"; do
		printf '%s\n' -device "$model,bus=$bus,addr=0.$((function++)),multifunction=on,$knobs"
	done
}

# Two ConnectX halves with the page counts of the public report, and cables in functions 1.
spark_cards() {
	card 1 connectx pages=36506 pages=36531,link=1
	card 2 connectx pages=36506 pages=36505,link=1
}

# An X722 with four cabled ports.
edge_box_cards() {
	card 1 x722 link=1 link=1 link=1 link=1
}
