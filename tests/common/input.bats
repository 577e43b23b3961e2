#!/usr/bin/env bats
# Every command that reads a user's file takes it in the same forms.

load ../helpers

# Each reader, and the clean file for it.
declare -gA SAMPLES=(
	[from]=host/samples/version-1.snapshot
	[diff_snapshot]=host/samples/version-1.snapshot
	[diff_json]=diff/samples/report-1.json
	[pages]=pages/dumps/page_owner.txt
	[log]=iommu/samples/dmesg.txt
	[job_log]=why/samples/job.log
)

from() { rdmacost --json --from "$1"; }
diff_snapshot() { diff_json "$1"; }
diff_json() { rdmacost diff --json "$1" "$SOURCE_DIR/tests/diff/samples/report-1.json"; }
pages() { rdmacost pages --json "$1"; }
log() { rdmacost iommu --json --log "$1"; }
job_log() { rdmacost why --json --log "$1"; }

# Each makes a form of the file `clean`.
FORMS=(
	{gzip,bzip2,xz,'xz --format=lzma',zstd,pzstd,lz4,lzip}' <clean'
	'head -c 100 clean | gzip; tail -c +101 clean | gzip; head -c 512 /dev/zero'
	'head -c 100 clean | zstd; tail -c +101 clean | zstd'
	'xz --format=lzma --lzma1=lc=0,lp=2 <clean'
	"xz --format=lzma --lzma1=lc=0,lp=2 <clean | perl -0777 -pe 'substr(\$_, 5, 8) = pack(q(Q<), -s q(clean))'"
	'tar -cf - clean'
	'tar --format=v7 -cf - clean'
	'tar -czf - clean'
	'tar -cJf - clean'
	"sed 's/\$/\r/' clean"
	"tr '\n' '\r' <clean"
	"sed 's/ /\xc2\xa0/g' clean"
	"sed 's/^/ > > /; s/\$/ /' clean"
	"sed 's/^/\t/' clean"
	"printf '\xef\xbb\xbf'; cat clean"
	"printf '\xfe\xff'; iconv -t UTF-16BE clean"
	"grep --color=always -E 'a|\$' clean"
	"sed 's/^/> /; s/\$/\r/' clean | iconv -t UTF-16 | xz"
)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# make_file READER FORM
make_file() {
	cp "$SOURCE_DIR/tests/${SAMPLES[$1]}" clean
	bash -c "$2" >file
}

# all_refuse FORM CAUSE
all_refuse() {
	for reader in "${!SAMPLES[@]}"; do
		make_file "$reader" "$1"
		run -2 "$reader" file
		contains "$output" "file: $2"
	done
}

@test "each form reads like the clean file, by name and from a pipe" {
	for reader in "${!SAMPLES[@]}"; do
		make_file "$reader" 'cat clean'
		named=$($reader file)
		piped=$($reader - <file)
		for form in "${FORMS[@]}"; do
			echo "$reader: $form"
			make_file "$reader" "$form"
			same "$($reader file)" "$named"
			same "$($reader - < <(cat file))" "$piped"
		done
		echo shadow >._clean
		make_file "$reader" 'zip -q - ._clean clean'
		same "$($reader file)" "$named"
	done
}

@test "a wrong checksum and broken UTF-16 are refused" {
	all_refuse 'gzip <clean | head -c -8; printf 12345678' 'its gzip data is damaged'
	all_refuse 'iconv -t UTF-16 clean | head -c -1' 'its UTF-16 text is truncated or damaged'
	all_refuse 'xz <clean | head -c 100' 'its xz data is truncated'
}

@test "without libarchive, plain and gzip files read, and the others get advice" {
	mkdir lib
	: >lib/libarchive.so.13
	export LD_LIBRARY_PATH=$PWD/lib
	for reader in "${!SAMPLES[@]}"; do
		for form in 'cat clean' 'gzip <clean'; do
			make_file "$reader" "$form"
			run -0 "$reader" file
		done
	done
	all_refuse 'zstd <clean' 'zstd files need libarchive.so.13: install it, or unpack the file'
}

@test "size limits hold after decompression" {
	head -c 16M /dev/zero | zstd >block
	for reader in from diff_snapshot log; do
		make_file $reader 'zstd <clean; for i in {1..16}; do cat block; done'
		run -2 $reader file
		contains "$output" 'file: larger than the limit of 256'
	done
	make_file diff_json 'zstd <clean; cat block block block block'
	run -2 diff_json file
	contains "$output" 'file: larger than the limit of 64'
}

@test "diff takes no report out of an archive of several" {
	make_file diff_json 'cp clean other; tar -cf - clean other'
	run -2 diff_json file
}

@test "what follows gzip data is left out, and pages, which would count it, says so" {
	for reader in from diff_json log; do
		make_file $reader 'cat clean'
		expected=$($reader file)
		make_file $reader 'gzip <clean; printf "Connection \37closed."'
		same "$($reader file)" "$expected"
	done
	for form in 'gzip <clean; cat clean' 'tar -czf - clean; '{'cat clean','tar -czf - clean'}; do
		make_file pages "$form"
		run -0 pages file
		json_is '.notes | any(test("follows the gzip data"))' true
	done
}

@test "the checksum behind a tar file's padding is verified" {
	all_refuse 'tar -b 512 -cf - clean | gzip | head -c -8; printf 12345678' 'its gzip data is damaged'
}

@test "diff takes a report for a report, though a snapshot follows it" {
	make_file diff_json 'cat clean'
	expected=$(diff_json file)
	cat "$SOURCE_DIR/tests/${SAMPLES[from]}" >>file
	same "$(diff_json file)" "$expected"
}
