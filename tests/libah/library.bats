#!/usr/bin/env bats
# The library as it is shipped.

load ../helpers
load ah

LIBRARY=$RDMACOST_BUILD/src/libah/librdmacost-ah.so
PRELOAD=$RDMACOST_BUILD/src/libah/librdmacost-ah-preload.so

exported() {
	nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort
}

@test "the header, the version script, the manual and the binary name the same functions" {
	local names
	names=$(grep -oE 'rdmacost_ah_\w+\(' "$SOURCE_DIR/src/libah/rdmacost-ah.h" | tr -d '(' | sort -u)
	same "$(wc -l <<<"$names")" 6
	same "$(exported "$LIBRARY" | sed 's/@@RDMACOST_AH_.*//')" "$names"
	same "$(grep -oE 'rdmacost_ah_\w+' "$SOURCE_DIR/src/libah/library.map" | sort)" "$names"
	same "$(tr -d '\\*' <"$SOURCE_DIR/man/rdmacost-ah.3.scd" | grep -oE 'rdmacost_ah_\w+\(' |
		tr -d '(' | sort -u)" "$names"
}

@test "the preload object exports six verbs, and none of version 1.0" {
	same "$(exported "$PRELOAD")" \
		"$(printf 'ibv_%s\n' {close_device,create_ah,create_ah_from_wc,dealloc_pd,destroy_ah}@@IBVERBS_1.1 \
			unimport_pd@@IBVERBS_1.10 | sort)"
}

@test "both need nothing but libc and libibverbs" {
	needed() {
		readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | grep -vE '^(ld-|lib(dl|pthread)\.)' | sort | xargs
	}
	same "$(needed "$LIBRARY")" "libc.so.6 libibverbs.so.1"
	same "$(needed "$PRELOAD")" "libc.so.6"
}

@test "the ABI is the released one" {
	command -v abidiff || skip "abigail-tools is not installed"
	"$SOURCE_DIR/scripts/check-abi" "$LIBRARY"
}

@test "the ABI check notices a field and a parameter that have changed" {
	command -v abidiff || skip "abigail-tools is not installed"
	cd "$BATS_TEST_TMPDIR"
	cp -r "$SOURCE_DIR/src/libah" .
	sed -i 's/uint32_t max_age_ms;/uint64_t max_age_ms;/' libah/rdmacost-ah.h
	sed -i '/int rdmacost_ah_put/s/struct ibv_ah \*ah/long ah/' libah/rdmacost-ah.h libah/library.c
	sed -i 's/cache->cache, ah, NULL/cache->cache, (void *)ah, NULL/' libah/library.c
	cc -g -shared -fPIC -I. libah/library.c "$RDMACOST_BUILD/src/libah/libah-cache.a" -o changed.so \
		-Wl,--version-script=libah/library.map,-soname,librdmacost-ah.so.1
	run ! "$SOURCE_DIR/scripts/check-abi" changed.so
	contains "$output" max_age_ms
	contains "$output" "function int rdmacost_ah_put("
}

@test "the header stands alone in C99 and in C++" {
	cc -std=c99 -pedantic -Werror -fsyntax-only -x c "$SOURCE_DIR/src/libah/rdmacost-ah.h"
	clang -pedantic -Werror -fsyntax-only -x c++ "$SOURCE_DIR/src/libah/rdmacost-ah.h"
}

@test "once installed, the example builds with pkg-config and rdmacost finds its preload object" {
	cd "$BATS_TEST_TMPDIR"
	meson install -C "$RDMACOST_BUILD" --no-rebuild --quiet --destdir "$PWD/root"
	local folder
	folder=$(dirname "$(find "$PWD/root" -name rdmacost-ah.pc)")
	# shellcheck disable=SC2046
	cc "$SOURCE_DIR/examples/ah-cache.c" -o example \
		$(PKG_CONFIG_PATH=$folder PKG_CONFIG_SYSROOT_DIR=$PWD/root pkg-config --cflags --libs rdmacost-ah)
	LD_LIBRARY_PATH+=:$folder/..
	run -0 "$(find root -path '*/bin/rdmacost')" ah --json --write "$REPORT" -- ./example
	same "$output" "references: 100000, address handles: 1"
	counts_are 1 0 1 0
}
