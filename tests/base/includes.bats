#!/usr/bin/env bats
# Data flows one way: host -> collect -> model -> assess -> render or reclaim.

load ../helpers

# The folders that each folder of src/ may include, besides its own.
declare -gA MAY_INCLUDE=(
	[base]=''
	[ah]=''
	[bpf]='base'
	[model]='base'
	[host]='base bpf'
	[iommu]='base model'
	[pages]='base model'
	[collect]='base host model iommu'
	[assess]='base model iommu'
	[trace]='base bpf host model'
	[bench]='base model'
	[fleet]='base model'
	[reclaim]='base host model collect assess'
	[render]='base model iommu'
	[cli]='base bpf host model collect assess render reclaim iommu pages trace bench ah fleet'
)

# Prints each include below the given tree that goes against the table.
wrong_includes() {
	local file included folder
	while IFS=: read -r file included; do
		folder=${file%%/*}
		included=${included#*[\"<]}
		[[ $included == ..* || -d $1/${included%%/*} ]] || continue
		[[ " $folder ${MAY_INCLUDE[$folder]} " == *" ${included%%/*} "* ]] ||
			echo "$file includes ${included%%/*}"
	done < <(cd "$1" && grep -r --include='*.[ch]' -oE '^# *include +"[^"]+/' -- *)
}

@test "no include goes against the flow" {
	same "$(wrong_includes "$SOURCE_DIR/src")" ""
}

@test "an include against the flow is caught" {
	mkdir "$BATS_TEST_TMPDIR"/{model,host}
	echo '#include "host/host.h"' >"$BATS_TEST_TMPDIR/model/bad.c"
	same "$(wrong_includes "$BATS_TEST_TMPDIR")" "model/bad.c includes host"
}

@test "the model, the assessment and the renderers open no file" {
	cd "$SOURCE_DIR/src"
	run -1 grep -rnE '\b(f?open|openat|opendir|readlink|socket|file_read)\(' model assess render
}
