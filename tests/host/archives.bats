#!/usr/bin/env bats
# Trees in each packing, and other people's machines.

load ../helpers
load ../report/tree
load captures

setup_file() {
	two_ports "$BATS_FILE_TMPDIR/top/node1"
}

setup() {
	TREE=$BATS_FILE_TMPDIR/top/node1
	cd "$BATS_TEST_TMPDIR" || return
}

@test "the tree of these tests has something to lose" {
	run -0 rdmacost --from "$TREE" --json
	json_is '[.functions[] | [.driver, .use.rdma, .memory.bytes]]' \
		'[["mlx5_core","idle",104857600],["mlx5_core","busy",104857600]]'
}

@test "every usual compression reads like the directory, with a top folder or without" {
	tar -C "$TREE" -cf bare.tar sys proc queries
	tar -C "$TREE/.." -cf topped.tar node1
	for tar in bare.tar topped.tar; do
		for compressor in cat gzip bzip2 xz 'xz --format=lzma' zstd lz4 lzip; do
			$compressor <$tar >no-suffix
			same_report no-suffix "$TREE"
		done
	done
}

@test "each tar format, ./ and absolute names, nested top folders and zip" {
	for format in gnu oldgnu pax ustar; do
		tar -C "$TREE" --format=$format -cf $format.tar .
	done
	tar -C "$TREE" -P --transform 's,^,/,S' -cf absolute.tar sys proc queries
	tar -C "$BATS_FILE_TMPDIR" -cf nested.tar top
	tar -C "$TREE" --transform 's,^,rdmacost-snapshot/,S' -cf named-like-a-snapshot.tar sys proc queries
	(cd "$TREE/.." && zip -qry "$BATS_TEST_TMPDIR/tree.zip" node1)
	for archive in *.tar tree.zip "$BATS_FILE_TMPDIR/top"; do
		same_report "$archive" "$TREE"
	done
}

@test "hard links, and files that tar padded with NULs" {
	cp -a "$TREE" copy
	counter=copy/sys/kernel/debug/mlx5/0000:01:00
	truncate -s 4096 $counter.0/pages/fw_pages_total
	ln -f $counter.{0,1}/pages/fw_pages_total
	tar -cf copy.tar copy
	same_report copy.tar "$TREE"
}

@test "an archive comes through standard input or a pipe" {
	tar -C "$TREE" -czf tree.tgz .
	same_report - "$TREE" <tree.tgz
	same_report <(cat tree.tgz) "$TREE"
}

@test "an archive is never extracted" {
	mkdir empty
	tar -C "$TREE" -czf tree.tgz .
	# With this limit, the first byte written to any file ends the process.
	run -0 bash -c 'cd empty && ulimit -f 0 && TMPDIR=. rdmacost --from ../tree.tgz | cat'
	contains "$output" 0000:01:00.1
	same "$(ls -A empty)" ""
}

@test "without libarchive all but archives works, and those get advice" {
	lacks "$(ldd "$RDMACOST_BUILD/rdmacost")" libarchive
	tar -C "$TREE" -czf tree.tgz .
	: >libarchive.so.13
	export LD_LIBRARY_PATH=$PWD
	refused tree.tgz 'install it, or unpack the file'
	rdmacost snapshot --from "$TREE" saved
	same_report saved "$TREE"
	run -0 rdmacost --example spark
	contains "$output" '570.5 MiB'
}

@test "what a tree lacks is unknown, never idle" {
	mkdir bare
	cp -a "$TREE/sys" bare
	run -0 rdmacost --from bare --json
	json_is '[.host.page_size, .host.complete]' '[null,false]'
	json_is '[.functions[].use | [.rdma, .function]]' '[["unknown","unknown"],["unknown","busy"]]'
	json_is '.totals.idle.functions' 0
}

# The columns of an .expected.tsv, in which sysfs's "4: ACTIVE" has become "ACTIVE".
expected_facts() {
	tail -n +2 "$1" | sed -E 's/\t[0-9]: /\t/g; s/ \(\)//g; s/\tdangling class symlink$/\t-/' | sort
}

reported_facts() {
	rdmacost --from "$1" --json | jq -r '.functions[] as $f | $f.rdma_devices[] |
		(.ports[] // {}) as $p |
		[.name, $f.pci, $f.driver, $f.vendor_id, $f.device_id, $p.port, $p.state, $p.phys_state,
			$p.link_layer, ([$f.netdevs[].name] | join(",") | select(. != "")) // null,
			($f.parent | if . then "VF of " + . else null end)] |
		map(. // "-") | @tsv' | sort
}

@test "each outside host gives its expected facts, as an archive and as a directory" {
	needs_test_data
	for expected in "$RDMACOST_TEST_DATA"/hosts/*.expected.tsv; do
		archive=${expected%.expected.tsv}.tar.gz
		folder=$(basename "$archive" .tar.gz)
		mkdir "$folder"
		tar -C "$folder" -xf "$archive"
		diff <(expected_facts "$expected") <(reported_facts "$archive")
		same_report "$folder" "$archive"
		rdmacost snapshot --from "$archive" "$folder.snapshot"
		same_report "$folder.snapshot" "$archive"
		rdmacost snapshot --from "$archive" --redact "$folder.redacted"
		redaction_is_whole "$folder.snapshot" "$folder.redacted"
		rdmacost --from "$archive" --json >"$folder.json"
		json_is '[.host.page_size, (.functions[].use | .rdma, .function | select(. == "idle"))]' \
			'[null]' "$folder.json"
	done
}
