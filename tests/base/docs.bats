#!/usr/bin/env bats
# The manual is run, not just read. A `console` block holds commands that work on any machine.

load ../helpers

# Prints one script for each console block: its `$ ` lines and their continuations.
console_blocks() {
	awk -v folder="$2" '/^```/ { inside = $0 == "```console"; block += inside; next }
		inside && (sub(/^\$ /, "") || more) { print >(folder "/" block ".sh"); more = /\\$/ }' "$1"
}

pages() {
	echo "$SOURCE_DIR/README.md" "$SOURCE_DIR"/docs/*.md
}

@test "every command in a console block runs" {
	local page script folder count=0
	for page in $(pages); do
		folder=$BATS_TEST_TMPDIR/${page##*/}
		mkdir "$folder"
		ln -s "$SOURCE_DIR"/{tests,examples,packaging} "$folder"
		console_blocks "$page" "$folder"
		for script in $(find "$folder" -maxdepth 1 -name '*.sh' | sort -V); do
			(cd "$folder" && bash -e "$script" >output 2>&1 </dev/null) ||
				flunk "in ${page##*/}:" "$(<"$script")" "$(<"$folder/output")"
			count=$((count + 1))
		done
	done
	[ $count -ge 10 ]
}

@test "every option that the docs give to a command is one of its own" {
	local page word words command help count=0
	# shellcheck disable=SC2016 # the backquotes are Markdown
	for page in $(pages); do
		while read -ra words; do
			command=report
			[[ ${words[1]:--} == -* ]] || command=${words[1]}
			help=$(rdmacost "$command" --help)
			for word in "${words[@]}"; do
				[[ $word != -- && $word != [\|\;#]* ]] || break
				[[ $word != --* || $help == *"${word%%=*}"* ]] || flunk "${page##*/}: ${words[*]}"
			done
			count=$((count + 1))
		done < <(sed -nE '/^```(sh|console)/,/^```$/s/^(\$ )?(sudo )?(rdmacost( .*)?)$/\3/p' "$page")
	done
	[ $count -ge 30 ]
}

@test "the README shows the real output" {
	local line shown
	shown=$(sed -n '/^\$ rdmacost --example spark$/,/^```/p' "$SOURCE_DIR/README.md" | sed '1d;$d')
	[ "$(wc -l <<<"$shown")" -gt 8 ]
	run -0 rdmacost --example spark
	while IFS= read -r line; do
		[ "$line" = ... ] || grep -qxF -- "$line" <<<"$output" || flunk "not in the output: $line"
	done <<<"$shown"
}

@test "every link leads to a file, and the README lists every page" {
	local page target
	for page in $(pages); do
		while read -r target; do
			[[ $target == http* || -e ${page%/*}/$target ]] || flunk "${page##*/}: $target"
		done < <(grep -oE '\]\([^)#]+' "$page" | cut -c3-)
		[[ $page != */docs/* ]] || grep -qF "(docs/${page##*/})" "$SOURCE_DIR/README.md" ||
			flunk "not in the README: ${page##*/}"
	done
}
