#!/usr/bin/env bats
# A folder of src/ includes only what lies below it.

load ../helpers

CORE='base bpf host machine common'
# What each folder may include, besides itself. One that is not listed is a command: it gets the core.
declare -gA MAY_INCLUDE=(
	[base]=''
	[libah]=''
	[bpf]='base'
	[host]='base bpf'
	[machine/model]='base'
	[machine/iommu]='base machine/model'
	[machine/assess]='base machine/model machine/iommu'
	[machine/collect]='base host machine/model machine/iommu machine/drivers'
	[machine/drivers]='base bpf host machine'
	[common]='base bpf host machine'
	[ah]="$CORE libah"
	[diff]="$CORE report bench trace"
)

# Prints each include below the given tree that goes against the table.
wrong_includes() {
	local file included folder allowed
	while IFS=: read -r file included; do
		[[ $file =~ ^(machine/)?[^/]+ ]] && folder=${BASH_REMATCH[0]}
		included=${included#*\"}
		[[ $included == ..* || -d $1/${included%%/*} ]] || continue
		for allowed in $folder ${MAY_INCLUDE[$folder]-$CORE}; do
			[[ $included != "$allowed"/* ]] || continue 2
		done
		echo "$file includes ${included%/}"
	done < <(cd "$1" && grep -r --include='*.[ch]' -oE '^# *include +"[^"]+/' -- * | sort)
}

@test "no include goes against the flow" {
	same "$(wrong_includes "$SOURCE_DIR/src")" ""
}

@test "an include against the flow is caught" {
	cd "$BATS_TEST_TMPDIR"
	mkdir -p machine/model host new report
	echo '#include "host/host.h"' >machine/model/bad.c
	echo '#include "machine/model/fact.h"' | tee host/bad.c >new/good.c
	echo '#include "report/print.h"' >new/bad.c
	same "$(wrong_includes .)" "host/bad.c includes machine/model
machine/model/bad.c includes host
new/bad.c includes report"
}

@test "the model, the assessment and the printers open no file" {
	cd "$SOURCE_DIR/src"
	run -1 grep -rnE '\b(f?open|openat|opendir|readlink|socket|file_read)\(' \
		machine/{model,assess} ./*/print*.c reclaim/{guard,planner}.c
}
