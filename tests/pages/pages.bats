#!/usr/bin/env bats

load ../helpers

DUMPS=$BATS_TEST_DIRNAME/dumps
KINDS=(page_owner show_stacks allocinfo vmallocinfo)
OWNERS='[.owners[] | "\(.module)=\(.bytes)"] | join(" ")'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

pages() {
	rdmacost pages --json --top 1000 "$@"
}

# reads_alike COMMAND...: every kind of dump gives the same result after that filter.
reads_alike() {
	local kind
	for kind in "${KINDS[@]}"; do
		"$@" <"$DUMPS/$kind.txt" >variant
		same "$(pages variant | sed 's/from line [0-9]*//')" \
			"$(pages "$DUMPS/$kind.txt" | sed 's/from line [0-9]*//')" || return
	done
}

@test "page_owner: the owner is the module nearest the allocator" {
	run -0 pages "$DUMPS/page_owner.txt"
	json_is "$OWNERS" 'irdma=4194304 kernel=16384 mlx5_core=4096'
	json_is '[.format, .total_bytes, .records, .page_size, .cut, .notes]' \
		'["page_owner",4214784,4,4096,false,[]]'
	json_is '.stacks[0] | [.allocations, .frames[3]]' \
		'[2,"irdma_add_sd_table_entry+0x8e/0x1f0 [irdma]"]'
}

@test "page_owner_sort: a record stands for many" {
	run -0 pages - <<-'DUMP'
		3 times, 7 pages:
		Page allocated via order 0, mask 0x0(), pid 1, ts 1 ns
		 a+0x1/0x2 [first]

		5 times:
		Page allocated via order 1, mask 0x0(), pid 1, ts 1 ns
		 a+0x1/0x2 [second]

		2 times, 4 pages, PID 7:
		 a+0x1/0x2 [third]

	DUMP
	json_is "$OWNERS" 'second=40960 first=28672 third=16384'
	json_is '[.owners[].allocations]' '[5,3,2]'
}

@test "show_stacks counts host pages, and the page size is stated" {
	run -0 pages --page-size 64K "$DUMPS/show_stacks.txt"
	json_is "$OWNERS" "mlx5_core=$((859 << 20)) kernel=$((16 << 20))"
	json_is '[.page_size, .owners[0].allocations]' '[65536,null]'
	run -0 rdmacost pages "$DUMPS/show_stacks.txt"
	contains "$output" 'at a page size of 4096 bytes'
}

@test "handles join stacks to counts in either order, and half of it is unknown, not zero" {
	printf ' a+0x1/0x2 [first]\nhandle: 7\n\n b+0x1/0x2\nhandle: 8\n\n' >stacks
	printf 'handle: 8\nnr_base_pages: 1\n\nhandle: 7\nnr_base_pages: 3\n\n' >counts
	run -0 pages <(cat stacks counts)
	json_is "$OWNERS" 'first=12288 kernel=4096'
	same "$(pages <(cat counts stacks))" "$output"
	run -0 pages counts
	json_is "$OWNERS" 'unknown=16384'
	run -0 pages stacks
	json_is .total_bytes null
}

@test "allocinfo is in bytes, whatever the page size" {
	run -0 pages --page-size 65536 "$DUMPS/allocinfo.txt"
	json_is "$OWNERS" 'mlx5_core=598278144 kernel=1048576'
	json_is '[.records, .skipped_lines]' '[4,0]'
}

@test "allocinfo through numfmt, with a negative site, and twice over" {
	run -0 pages - <<-'DUMP'
		896M 229264 a.c:1 [ice] func:a
		1,5K 1 a.c:2 [comma] func:b
		2.0Mi 1 a.c:3 [suffix] func:c
		-4096 -1 a.c:4 [ice] func:d
	DUMP
	json_is "$OWNERS" 'ice=939524096 suffix=2097152 comma=1536'
	contains "$output" 'were rounded'
	contains "$output" 'Took 1 negative size as zero, from line 4'
	run -0 pages <(cat "$DUMPS"/allocinfo.txt{,})
	contains "$output" 'holds 2 dumps'
}

@test "vmallocinfo counts RAM only: no guard page, ioremap or second mapping" {
	run -0 pages "$DUMPS/vmallocinfo.txt"
	json_is "$OWNERS" "irdma=$((4 << 20)) kernel=$((16384 + (2 << 20)))"
	lacks "$output" page-size
}

@test "vmallocinfo says how much is DMA memory of no named driver" {
	cat "$DUMPS/vmallocinfo.txt" - >dump <<-'AREAS'
		0x0-0x0 1052672 dma_common_contiguous_remap+0x7c/0xb0 dma-coherent
		0x0-0x0 1052672 ring_alloc+0x10/0x90 [some_nic] dma-coherent
	AREAS
	run -0 pages dump
	json_is .unnamed_dma_bytes $((3 << 20))
	json_is "$OWNERS" "irdma=$((4 << 20)) kernel=$((16384 + (3 << 20))) some_nic=$((1 << 20))"
	valid_json pages <(echo "$output")
	run -0 rdmacost pages dump
	contains "$output" '3.0 MiB is DMA memory, mapped for devices whose drivers this dump cannot name'
	run -0 pages <(grep -v dma_common dump)
	json_is .unnamed_dma_bytes 0
	lacks "$output" 'DMA memory'
	run -0 pages "$DUMPS/page_owner.txt"
	json_is '[has("unnamed_dma_bytes"), .unnamed_dma_bytes]' '[true,null]'
}

@test "vmallocinfo from a machine with other pages says so" {
	echo '0x(____ptrval____)-0x(____ptrval____) 196608 f+0x1/0x2 pages=2 vmalloc' >dump
	run -0 pages dump
	contains "$output" 'Give --page-size 65536'
	run -0 pages --page-size 64K dump
	json_is '[.total_bytes, .notes]' '[131072,[]]'
}

@test "mailed and saved forms read like the clean ones" {
	reads_alike sed 's/$/\r/'
	reads_alike tr '\n' '\r'
	reads_alike sed 's/^/> > /; s/$/ \r/'
	reads_alike sed 's/^/\t  /'
	reads_alike sed 's/^ *//'
	reads_alike sed 's/ /\xc2\xa0/g'
	reads_alike sed '1s/^/\xef\xbb\xbf/'
	reads_alike grep --color=always -E 'mlx5|irdma|$'
	reads_alike iconv -t UTF-16
}

@test "lines that a mailer wrapped are joined" {
	reads_alike fold -s -w 72
	reads_alike fold -s -w 64
}

@test "lines that a terminal wrapped inside a word are joined" {
	for width in 50 57 64 73 80 100; do reads_alike fold -w $width; done
	printf ' %s+0x15e/0x740 [mlx5_core]\nnr_base_pages: 1\n\n' "$(printf 'f%.0s' {1..50})" >long
	for width in {52..75}; do same "$(fold -w "$width" long | pages -)" "$(pages long)"; done
	same "$(fold -s -w 70 long | pages -)" "$(pages long)"
}

@test "double-spaced and tarred dumps read like the clean ones" {
	tarred() {
		cat >dump.txt && tar -czf - dump.txt
	}
	reads_alike tarred
	reads_alike sed G
	reads_alike sh -c 'sed G | fold -s -w 72'
	reads_alike sh -c 'fold -s -w 72 | sed G'
}

@test "a record that cannot be read is refused, and its line named" {
	while read -r kind line filter; do
		run -2 pages <(sed "$filter" "$DUMPS/$kind.txt")
		contains "$output" "line $line is part of a record that is cut off, prefixed, run together or garbled"
	done <<-'CASES'
		page_owner 10 10s/^/12:00:01 /
		page_owner 1 1s/^/$ cat page_owner/
		page_owner 10 10s/order 0/order O/
		show_stacks 4 4s/13744/13,744/
		allocinfo 4 4s/:301.*//
		allocinfo 4 4s/598212608/598,212,608/
		vmallocinfo 4 4s/24 vmalloc.*//
		vmallocinfo 4 4s/ges=.*//
		vmallocinfo 3 3s/coherent/co/
		vmallocinfo 4 4s/^/12:00:01 /
		page_owner 1 :a;N;$!ba;s/\n/ /g
		allocinfo 4 4{N;s/\n/ /}
		allocinfo 2 2{N;s/\n/ /}
		vmallocinfo 3 3{N;s/\n/ /}
	CASES
}

@test "vmallocinfo that is cut off at the right gives its whole total or none" {
	local width mark total
	total=$(pages "$DUMPS/vmallocinfo.txt" | jq .total_bytes)
	for mark in '' '>'; do
		for width in {44..112..4}; do
			run pages <(sed -E "s/^(.{$width}).+/\1$mark/" "$DUMPS/vmallocinfo.txt")
			if ((status)); then contains "$output" 'cut off'; else json_is .total_bytes "$total"; fi
		done
	done
	run -2 pages <(awk '{ print $1, $2, $3 }' "$DUMPS/vmallocinfo.txt")
	contains "$output" 'line 1 is part of a record that is cut off'
	run -0 pages <(printf '0x0-0x0 8192 %s\n' f+0x1/0x2 0xffffffffc0001000 'f+0x1/0x2 later-flag' | cat "$DUMPS/vmallocinfo.txt" -)
	json_is .total_bytes "$total"
}

@test "page_owner's handles follow the frames, or stand for them" {
	same "$(sed '/process_one_work\|filemap_fault/a handle: 9' "$DUMPS/page_owner.txt" | pages -)" \
		"$(pages "$DUMPS/page_owner.txt")"
	printf 'Page allocated via order 9, mask 0x0()\nPFN 0x1000\nhandle: 77\n\n%.0s' 1 2 3 >page_owner
	printf ' a+0x1/0x2\n b+0x1/0x2 [%s]\nhandle: %d\n\n' irdma 5 mlx5_core 77 >show_stacks_handles
	run -0 pages <(cat page_owner show_stacks_handles)
	json_is "$OWNERS" "mlx5_core=$((6 << 20))"
	json_is '[.format, .records, .owners[0].allocations, .notes]' '["page_owner",3,3,[]]'
	same "$(cat show_stacks_handles page_owner | pages -)" "$output"
	same "$(sed G page_owner show_stacks_handles | pages -)" "$output"
	same "$(grep -h . page_owner show_stacks_handles | pages -)" "$output"
	run -0 pages page_owner
	json_is "$OWNERS" "unknown=$((6 << 20))"
	contains "$output" 'cat show_stacks_handles page_owner | rdmacost pages -'
}

@test "a kernel log's top ten are a rounded lower bound, and only the last list counts" {
	cat >list <<-'LOG'
		0 pages hwpoisoned
		Memory allocations (profiling is currently turned on):
		    12.0 GiB  3145728 drivers/net/ethernet/mellanox/mlx5/core/pagealloc.c:294 [mlx5_core] func:alloc_system_page
		     512 MiB   131072 net/core/page_pool.c:572 func:__page_pool_alloc_pages_slow
		         0 B        0 mm/slub.c:3075 func:alloc_slab_page
		Tasks state (memory values in pages):
	LOG
	for prefix in '' '[  812.100002] ' '<5>[812.1][ T12] ' 'Mar  3 10:00:01 node1 kernel: ' '5,9,812,-;' \
		'2026-03-03T10:00:01.123456+01:00 node1 kernel: '; do
		for width in 200 80; do
			run -0 pages <(sed "s/^/$prefix/" list | fold -w $width)
			json_is "$OWNERS" "mlx5_core=$((12 << 30)) kernel=$((512 << 20))"
			json_is '[.records, .largest_only]' '[3,true]'
		done
	done
	contains "$output" 'lower bound. Their sizes were rounded'
	sed 's/^/Mar  3 10:00:01 node1.example.org kernel: [812.1] /' list >syslog
	for width in 60 64 72 80; do
		run -0 pages <(fold -s -w $width syslog)
		json_is "$OWNERS" "mlx5_core=$((12 << 30)) kernel=$((512 << 20))"
	done
	# Inside the first size.
	for width in 55 56 57; do run -2 pages <(fold -w $width syslog); done
	run -0 pages <(cat list && sed 's/12.0/13.5/; s/turned on/turned off/' list)
	json_is '.owners[0].bytes' $((27 << 29))
	contains "$output" 'holds 2 such lists. This is the last'
	contains "$output" 'Profiling was off'
	run -2 pages <(grep -h func: list list)
	contains "$output" 'line 4 names a call site again'
	for files in "list $DUMPS/allocinfo.txt" "$DUMPS/allocinfo.txt list"; do
		run -0 pages <(xargs cat <<<"$files")
		json_is '[.total_bytes, .largest_only]' '[599326720,false]'
	done
}

@test "a count that the kernel doubts is noted" {
	run -0 pages "$DUMPS/allocinfo.txt"
	json_is .notes '["The kernel doubts its count of 1 call site (accurate:no), from line 6."]'
}

@test "a mail's prose and a stray oops are skipped and counted" {
	for kind in "${KINDS[@]}"; do
		run -0 pages <(printf 'Hi,\n\n stray+0x1/0x2 [other]\n\n' && cat "$DUMPS/$kind.txt" &&
			printf '\nThanks\n')
		json_is "$OWNERS" "$(pages "$DUMPS/$kind.txt" | jq -r "$OWNERS")"
		json_is '[.skipped_lines, .cut]' '[3,false]'
		contains "$output" 'from line 1.'
	done
}

@test "gzip and zstd, from a file or a pipe, in one piece or several" {
	reads_alike gzip
	reads_alike zstd -q
	for tool in gzip zstd; do
		run -0 pages - < <(head -n 9 "$DUMPS/page_owner.txt" | $tool &&
			tail -n +10 "$DUMPS/page_owner.txt" | $tool)
		json_is '[.total_bytes, .cut]' '[4214784,false]'
	done
}

@test "a cut last record is reported, not fatal" {
	run -0 pages <(head -n 12 "$DUMPS/page_owner.txt")
	json_is '[.cut, .total_bytes]' "[true,$((2097152 + 4096))]"
	run -0 pages <(cat "$DUMPS/page_owner.txt" && printf 'Page allocated via order 1')
	json_is '[.cut, .total_bytes]' '[true,4214784]'
	run -0 pages <(head -n 7 "$DUMPS/show_stacks.txt")
	json_is '[.cut, .total_bytes]' "[true,$((13744 * 4096))]"
	run -0 pages <(head -c -50 "$DUMPS/allocinfo.txt")
	json_is '[.cut, .total_bytes]' '[true,598278144]'
	run -0 rdmacost pages <(sed '4{s/pages=10.*/pages=10/;q}' "$DUMPS/vmallocinfo.txt" | head -c -1)
	contains "$output" '2.0 MiB in 3 vmallocinfo records'
	contains "$output" 'The last record is cut short, and is not counted.'
}

@test "cut compressed data gives what there is; damaged data is an error" {
	"$RDMACOST_BUILD/tests/pages/make-dump" 5000 50 >dump
	for tool in gzip zstd; do
		$tool <dump >packed
		run -0 pages <(head -c "$(($(stat -c %s packed) / 2))" packed)
		json_is '.cut and .records > 1000 and .records < 5000' true
		printf 'damage' | dd of=packed bs=1 seek=5000 conv=notrunc status=none
		run -2 pages packed
		contains "$output" "its $tool data"
	done
}

@test "a small gzip file that is cut gives what there is" {
	run -0 pages <(gzip <"$DUMPS/page_owner.txt" | head -c -60)
	json_is '[.cut, .records]' '[true,4]'
}

@test "the files of an archive are one dump, and a note says so" {
	head -c -1 "$DUMPS/allocinfo.txt" | tee one >two
	tar -cf both.tar one two
	run -0 pages both.tar
	json_is '[.total_bytes, .skipped_lines]' "[$((2 * 599326720)),0]"
	contains "$output" "The archive's 2 files are added up"
}

@test "a generated dump adds up as awk says, with LF or CRLF" {
	"$RDMACOST_BUILD/tests/pages/make-dump" 20000 300 >dump
	run -0 pages dump
	json_is '[.owners[] | "\(.module) \(.bytes)"] | sort[]' "$(awk -v RS= '{
		owner = match($0, / \[[a-z0-9_]+\]/) ? substr($0, RSTART + 2, RLENGTH - 3) : "kernel"
		sum[owner] += 4096 * 2 ^ $5
	} END { for (owner in sum) printf "%s %d\n", owner, sum[owner] }' dump | LC_ALL=C sort)"
	json_is '[.records, (.stacks | length)]' '[20000,300]'
	same "$(sed 's/$/\r/' dump | pages -)" "$output"
	run -0 pages <(cat dump && echo junk)
	contains "$output" "from line $(($(wc -l <dump) + 1))."
}

@test "what is not a dump gets status 2 and the cause" {
	run -2 pages /etc/passwd
	contains "$output" 'not a page_owner, show_stacks, allocinfo or vmallocinfo dump'
	run -2 pages "$(command -v gzip)"
	run -2 pages /dev/null
	contains "$output" 'it is empty'
	run -2 pages .
	contains "$output" 'Is a directory'
	run -2 pages missing
	contains "$output" 'missing: cannot open it: No such file'
	run -2 pages - <<<'nr_base_pages: 18446744073709551615'
	contains "$output" 'over 8 EiB'
	run -2 pages --page-size 5000 "$DUMPS/allocinfo.txt"
	run -2 pages
}

@test "a saved copy may be called show_stacks" {
	cp "$DUMPS/show_stacks.txt" show_stacks
	run -0 pages show_stacks
}

@test "an overlong line is skipped, and a failure leaves --write alone" {
	run -0 pages <(head -c 1000000 /dev/zero | tr '\0' x && echo && cat "$DUMPS/allocinfo.txt")
	json_is '[.total_bytes, .skipped_lines]' '[599326720,1]'
	echo old >result
	run -2 pages --write result /etc/passwd
	same "$(<result)" old
}

@test "text from a dump stays text" {
	printf ' f\033c+0x1/0x2 [m\033c\377]\nnr_base_pages: 1\n' >dump
	run -0 rdmacost pages dump
	contains "$output" 'f\x1bc+0x1/0x2 [m\x1bc\xff]'
	lacks "$output" $'\033'
}

@test "--top and --module choose the stacks, not the sums" {
	run -0 rdmacost pages --top 1 "$DUMPS/page_owner.txt"
	contains "$output" 'irdma 4.0 MiB 99.5% 2 1'
	contains "$output" '20.0 KiB more in 2 smaller stacks.'
	run -0 pages --module mlx5_core "$DUMPS/page_owner.txt"
	json_is '[.total_bytes, .stacks[].module]' '[4214784,"mlx5_core"]'
}

@test "a long read shows progress on standard error" {
	: >progress
	trickle() {
		while [ ! -s progress ] && ((SECONDS < 120)); do
			cat "$DUMPS/page_owner.txt"
			sleep 0.1
		done
	}
	trickle | pages - >result 2>progress
	[[ $(<progress) =~ ^'rdmacost: read '[0-9.]+' KiB, '[0-9]+' records' ]]
	json_is .format page_owner result
}

@test "the JSON obeys its schema" {
	for kind in "${KINDS[@]}"; do pages "$DUMPS/$kind.txt" >"$kind.json"; done
	printf ' a+0x1/0x2\nhandle: 7\n' | pages - >handles.json
	valid_json pages ./*.json
}

@test "real dumps add up as awk and numfmt say" {
	needs_test_data
	local file expected count=0
	for file in "$RDMACOST_TEST_DATA"/dumps/{page_owner,allocinfo,vmallocinfo}*; do
		case ${file##*/} in
		*show_stacks_handles*) expected=null ;;
		page_owner_stacks*) expected=$(awk '/^nr_base/ { n += $2 } END { print n * 4096 }' "$file") ;;
		page_owner_sort*) expected=$(awk '/ times, / { n += $3 } END { print n * 4096 }' "$file") ;;
		page_owner*) expected=$(awk '/^Page alloc/ { n += 2 ^ $5 } END { print n * 4096 }' "$file") ;;
		alloc*) expected=$(($(awk '{ print $1 }' "$file" | numfmt --from=iec --round=down | paste -sd+))) ;;
		vmalloc*) expected=$((4096 * ($(grep -oP ' pages=\K\d+' "$file" | paste -sd+)))) ;;
		esac
		run -0 pages "$file"
		json_is '[.total_bytes, .skipped_lines, .cut]' "[$expected,0,false]"
		run -0 pages <(fold -w 80 "$file")
		json_is '[.total_bytes, .skipped_lines, .cut]' "[$expected,0,false]"
		count=$((count + 1))
	done
	[ "$count" -ge 15 ]
}
