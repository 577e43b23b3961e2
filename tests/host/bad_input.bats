#!/usr/bin/env bats

load ../helpers
load ../report/tree
load captures

FUNCTION=sys/devices/pci0000:01/0000:01:00.0

setup_file() {
	two_ports "$BATS_FILE_TMPDIR/clean"
	# For the last test: its 15 s pass while the others run.
	cd "$BATS_FILE_TMPDIR" && mkfifo silent
	(
		exec 3>&-
		timeout 120 rdmacost --from silent || echo "status $?"
	) >silent.out 2>&1 &
}

setup() {
	CLEAN=$BATS_FILE_TMPDIR/clean
	cd "$BATS_TEST_TMPDIR" || return
	TREE=tree
	cp -a "$CLEAN" $TREE
}

# repeat COUNT FILE
repeat() {
	for ((i = 0; i < $1; i++)); do echo "$2"; done | xargs cat
}

@test "a missing, empty or foreign file" {
	refused missing 'No such file'
	: >empty
	refused empty 'empty'
	echo 'Dear support,' >letter
	gzip -k letter
	for foreign in letter letter.gz "$RDMACOST_BUILD/rdmacost"; do
		refused "$foreign" 'not a snapshot, a tar archive or a sosreport'
	done
	refused /dev/zero 'a device'
	run -2 rdmacost --from - </dev/null
	contains "$output" 'standard input: the file is empty'
}

@test "a folder or an archive with no machine in it, or with two" {
	mkdir -p photos two/{a,b}/sys
	touch photos/cat.jpg
	tar -czf photos.tgz photos
	tar -czf two.tgz two
	refused photos 'no sys/ folder'
	refused photos.tgz 'no sys/ folder'
	refused two 'more than one machine'
	refused two.tgz 'more than one machine'
}

@test "a truncated archive, in each compression" {
	tar -cf whole.tar tree
	for compressor in gzip bzip2 xz zstd lz4 lzip; do
		$compressor <whole.tar >packed
		head -c $(($(stat -c %s packed) / 2)) packed >half
		refused half truncated
	done
	zip -qry whole.zip tree
	head -c 20000 whole.zip >half
	refused half truncated
}

@test "a tar file cut inside an entry, or cleanly between two" {
	tar -cf whole.tar tree
	for size in 512 700 10240 10752 11264 11300; do
		head -c $size whole.tar >part
		refused part truncated
	done
}

@test "a snapshot that is truncated, wrapped, damaged, doubled or of a later version" {
	rdmacost snapshot --from tree whole
	head -n 40 whole >part
	refused part truncated
	fold -s -w 72 whole >wrapped
	refused wrapped 'is not part of a snapshot'
	sed '40s/$/\x00/' whole >damaged
	refused damaged 'line 40 is damaged'
	cat whole whole >twice
	refused twice 'more than one snapshot'
	sed '1s/ 1$/ 2/' whole >later
	refused later 'version 2 needs a newer rdmacost'
}

@test "an error stays on one line whatever the file is called" {
	run -2 rdmacost --from $'two\nlines\e[31m'
	same "${#lines[@]}" 1
	contains "$output" 'two\x0alines\x1b[31m'
}

@test "an entry beyond the size limit is refused by its header" {
	truncate -s 33G huge
	tar -cf - huge | head -c 10240 >huge.tar
	refused huge.tar 'limit of 32'
}

@test "more entries than the limit" {
	tar --no-recursion -cf - tree | head -c 512 >entry
	repeat 2048 entry | zstd -q >block
	repeat 1024 block >many.tar.zst
	refused many.tar.zst 'limit of 2000000 entries'
}

@test "more of sys/ than the limit" {
	head -c 16M /dev/zero | tr '\0' x >tree/sys/large
	tar -cf - tree/sys/large | head -c $((512 + 16 * 1024 * 1024)) | zstd -q >block
	repeat 64 block >large.tar.zst
	refused large.tar.zst 'limit of 512'
}

@test "a snapshot beyond the size limit" {
	echo 'rdmacost-snapshot 1' >huge
	truncate -s 1T huge
	refused huge 'limit of 256'
}

@test "an oversized attribute, or a FIFO in place of one, costs that fact alone" {
	truncate -s 27M tree/$FUNCTION/numa_node
	rm tree/$FUNCTION/net/eth0/mtu
	mkfifo tree/$FUNCTION/net/eth0/mtu
	tar -cf tree.tar tree
	same_report tree tree.tar
	run -0 rdmacost --from tree --json
	json_is '.functions[0] | [.numa_node, .netdevs[0].mtu, .memory.bytes]' '[null,null,104857600]'
	json_is '[.not_read[].reason]' '["File too large","not a regular file"]'
}

@test "no link leads outside, be it absolute, relative or on the way" {
	mkdir outside
	echo 31337 | tee outside/mtu outside/fw_pages_total >outside/numa_node
	ln -sf "$PWD/outside/numa_node" tree/$FUNCTION/numa_node
	ln -sf ../../../../../../../outside/mtu tree/$FUNCTION/net/eth0/mtu
	rm -r tree/sys/kernel/debug/mlx5/0000:01:00.0/pages tree/proc
	ln -s "$PWD/outside" tree/sys/kernel/debug/mlx5/0000:01:00.0/pages
	ln -s /proc tree/proc
	same "$(cat tree/$FUNCTION/net/eth0/mtu)" 31337
	tar -cf tree.tar tree outside
	for capture in tree tree.tar; do
		run -0 rdmacost --from $capture --json
		json_is '[.host.total_bytes, (.functions[0] | .numa_node, .netdevs[0].mtu, .memory.bytes)]' \
			'[null,null,null,null]'
	done
}

@test "an absolute link stays in the capture, and a loop ends" {
	ln -sfn /$FUNCTION tree/sys/bus/pci/devices/0000:01:00.0
	same_report tree "$CLEAN"
	ln -sf numa_node tree/$FUNCTION/numa_node
	run -0 rdmacost --from tree --json
	json_is '[.functions[].numa_node, .not_read[].reason]' '[null,0,"Too many levels of symbolic links"]'
}

@test "no .. leads outside, in a name from a record or in an entry of an archive" {
	mkdir outside
	echo 31337 >outside/fw_ver
	answer rdma 'device name=../../../../outside'
	same "$(cat tree/sys/class/infiniband/../../../../outside/fw_ver)" 31337
	run -0 rdmacost --from tree --json
	lacks "$output" 31337

	tar -C "$CLEAN" -cf tree.tar .
	tar -P --transform "s,.*,sys/../$FUNCTION/numa_node," -rf tree.tar outside/fw_ver
	tar -P --transform 's,.*,../sys/escaped,' -rf tree.tar outside/fw_ver
	same_report tree.tar "$CLEAN"
}

@test "CRLF, missing newlines and dangling links change nothing" {
	cp -a tree unended
	find tree -type f -exec sed -i 's/$/\r/' {} +
	find unended -type f -exec truncate -s -1 {} +
	for folder in $FUNCTION sys/bus/pci/devices sys/class/net proc; do
		ln -s ../nowhere "tree/$folder/dangling"
	done
	for variant in tree unended; do
		tar -cf $variant.tar $variant
		rdmacost snapshot --from $variant $variant.snapshot
		for capture in $variant{,.tar,.snapshot}; do
			same_report "$capture" "$CLEAN"
		done
	done
}

@test "names from a capture stay text" {
	name=$'x\e[2J\e]0;y\a\xff\xc2\x9b\xe2\x80\xae"'
	pci 0000:02:00.0 "$name"
	rdma 0000:02:00.0 "$name" ACTIVE
	netdev 0000:02:00.0 "$name" carrier
	put "$DEVICE/infiniband/$name/fw_ver" "$name"
	process 42 "$name"
	echo "system hostname=$name kernel=$name" >tree/queries/system
	tar -cf tree.tar tree
	same_report tree.tar tree
	{
		rdmacost --from tree
		rdmacost --from tree -v
		rdmacost --from tree --json | tee report.json
		rdmacost --from tree --format prometheus
		rdmacost snapshot --from tree -
	} >all
	run -1 env LC_ALL=C grep -anP '[^\n -~]' all
	json_is .host.name 'x\x1b[2J\x1b]0;y\x07\xff\xc2\x9b\xe2\x80\xae"' report.json
}

# What may change when a file is garbled, as patterns of JSON paths. Verdicts may only lose, and a
# file that the guards or a restore need takes its own function's verdict along.
VERDICT='use|can_park|rdma_processes|findings|totals'
declare -gA COSTS=(
	[vendor]="vendor_id|model|$VERDICT" [device]="device_id|model|$VERDICT" [numa_node]=numa_node
	[taint]=in_tree [mtu]="mtu|$VERDICT" [flags]=$VERDICT [carrier]=$VERDICT [ifindex]=$VERDICT
	[carrier_up_count]=$VERDICT [link_layer]="link_layer|$VERDICT" [fw_pages_total]="memory|$VERDICT"
	[meminfo]='total_bytes|unexplained_bytes|unexplained_reason|account' [lockdown]=lockdown [comm]='use|findings'
	[limits]=findings [status]=pinned_bytes
)

@test "one garbled attribute costs that fact alone" {
	rdmacost --from tree --json >clean.json
	RANDOM=2
	while read -r file; do
		for garbage in '' '-1x' '\0\0a' "\\x$((RANDOM % 20 + 80))$RANDOM?" 99999999999999999999999; do
			printf '%b' "$garbage" >"tree/$file"
			name=${file##*/}
			echo "{\"file\": \"$file\", \"costs\": \"${COSTS[$name]:-nothing}\"}"
			rdmacost --from tree --json
		done
		cp "$CLEAN/$file" "tree/$file"
	done < <(cd tree && find sys proc -type f | sort) >reports
	[ "$(grep -c '^{"file"' reports)" -gt 150 ]

	jq -nr --slurpfile clean clean.json '
		def leaves: [tostream | select(length == 2) | {key: (.[0] | join(".")), value: .[1]}] |
			from_entries;
		($clean[0] | leaves) as $before |
		inputs as $case | (input | leaves) as $after |
		($before + $after | keys[]) as $path | select($before[$path] != $after[$path]) |
		($case.file | capture("0000:01:00\\.(?<n>.)").n // ".") as $function |
		select($after[$path] == "idle" and ($path | test("use\\.(rdma|function)$")) or
			($path | test("^functions") and (test("^functions\\." + $function) | not)) or
			($path | test("(^|\\.)(not_read|" + $case.costs + ")(\\.|$)") | not)) |
		"\($case.file) changed \($path)"' reports >spread
	same "$(sort -u spread)" ""
}

@test "a pipe that never delivers is given up" {
	cd "$BATS_FILE_TMPDIR"
	until grep -q '^status' silent.out || ((SECONDS > 120)); do sleep 0.2; done
	same "$(<silent.out)" $'rdmacost: silent: gave up after 15 s without data\nstatus 2'
}
