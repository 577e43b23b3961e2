#!/usr/bin/env bats
# What every command has: help, a version, a manual page and completion.

load ../helpers
load ../report/tree

COMPLETION=$SOURCE_DIR/packaging/completion

setup_file() {
	COMMANDS=$(rdmacost --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
	export COMMANDS LC_ALL=C
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

sorted() {
	tr ' ' '\n' | sed '/^$/d' | sort -u | paste -sd ' '
}

# Every long option that the help names at the start of a line.
options_of() {
	rdmacost "$1" --help | grep -oE '^ +(-., )?--[-a-z0-9]+' | grep -oE -- '--.*' | sorted
}

# bash_offers LINE...: one line of words for each. Readline splits words at colons and equals signs.
bash_offers() {
	# shellcheck disable=SC2016
	bash -c '
		. /usr/share/bash-completion/bash_completion
		. "$0"
		for COMP_LINE; do
			COMP_POINT=${#COMP_LINE} COMPREPLY=()
			spaced=${COMP_LINE//:/ : }
			read -ra COMP_WORDS <<<"${spaced//=/ = }"
			[[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
			COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
			_rdmacost
			printf "%s\n" "${COMPREPLY[@]}" | sort -u | paste -sd " "
		done' "$COMPLETION/rdmacost.bash" "$@"
}

zsh_offers() {
	: >offers
	# shellcheck disable=SC2016
	TERM=xterm timeout 30 zsh -fc 'zmodload zsh/zpty; zpty editor zsh -fi "${(q)@}"; zpty -r editor' \
		zsh "$BATS_TEST_DIRNAME/complete.zsh" "$COMPLETION" offers "$@" >&2
	cat offers
}

# Makes the machine in $TREE the one that `rdmacost report` sees.
become_host() {
	mkdir bin
	# shellcheck disable=SC2016
	printf '#!/bin/sh\n[ "$1" != report ] || set -- "$@" --from %q\nexec %q "$@"\n' \
		"$TREE" "$RDMACOST_BUILD/rdmacost" >bin/rdmacost
	chmod +x bin/rdmacost
	PATH=$PWD/bin:$PATH
}

@test "the help lists every command that there is" {
	same "$(sorted <<<"$COMMANDS")" \
		"$(sed -n 's/^const struct command command_\(.*\) = {$/\1/p' "$SOURCE_DIR"/src/*/*command.c | sorted)"
}

@test "every command has --help and --version" {
	local command version
	version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" "$SOURCE_DIR/meson.build")
	same "$(rdmacost --version)" "rdmacost $version"
	for command in $COMMANDS; do
		run -0 --separate-stderr rdmacost "$command" --help
		[[ $output == "Usage: rdmacost $command "* && -z $stderr ]] || flunk "$command: $output$stderr"
		same "$(rdmacost help "$command")" "$output"
		same "$(rdmacost "$command" --version)" "rdmacost $version"
	done
}

@test "every command has a manual page with examples and all its options" {
	local command option page
	for command in $COMMANDS; do
		page=$(<"$RDMACOST_BUILD/man/rdmacost-$command.1")
		page=${page//\\-/-}
		[[ $page == *$'\n.SH EXAMPLES\n'*rdmacost* ]] || flunk "rdmacost-$command(1) has no examples"
		for option in $(options_of "$command"); do
			[[ $option == --help || $option == --version || $page == *"$option"* ]] ||
				flunk "rdmacost-$command(1) lacks $option"
		done
	done
}

@test "a first word that is no device gets a pointer to the commands" {
	run -2 rdmacost status --example spark
	contains "$output" "if 'status' was meant as a command: 'rdmacost --help' lists them"
	run -2 rdmacost reclam --dry-run
	contains "$output" "if 'reclam' was meant as a command"
	run -2 rdmacost report status --example spark
	lacks "$output" 'a command'
	run -2 rdmacost rocep1s0f0 status --example spark
	lacks "$output" 'a command'
}

@test "an abbreviation keeps its option when another begins alike" {
	local command
	for command in $COMMANDS; do
		same "$(rdmacost "$command" --ver)" "$(rdmacost --version)"
	done
	run -2 rdmacost restore --al some-device
	contains "$output" 'give either devices or --all'
}

@test "both shells offer every option of every command" {
	local command typed=() expected=()
	for command in $COMMANDS; do
		typed+=("rdmacost $command --")
		expected+=("$(options_of "$command")")
	done
	same "$(bash_offers "${typed[@]}")" "$(printf '%s\n' "${expected[@]}")"
	same "$(zsh_offers "${typed[@]}")" "$(printf '%s\n' "${expected[@]}")"
}

@test "both shells offer commands, values, files and the host's devices" {
	machine host
	mlx5 0000:01:00.0 0 carrier
	mlx5 0000:01:00.1 1 down
	become_host
	touch saved.json
	local typed=('rdmacost di' 'rdmacost report ' 'rdmacost watch mlx' 'rdmacost --format '
		'rdmacost diff --format=' 'rdmacost --fail-on cr' 'rdmacost diff sav' 'rdmacost --from sav'
		'rdmacost trace ' 'rdmacost diff --tolerance ')
	local expected
	expected=$(printf '%s\n' diff '0000:01:00.0 0000:01:00.1 eth0 eth1 mlx5_0 mlx5_1' \
		'mlx5_0 mlx5_1' 'json prometheus table' 'json table' critical saved.json saved.json 'alloc dma verbs')
	same "$(bash_offers "${typed[@]}")" "$expected"
	same "$(zsh_offers "${typed[@]}")" "$expected"
	same "$(bash_offers 'rdmacost report 0000:01:')" '00.0 00.1'
}

@test "both shells offer the ids of findings" {
	local typed=('rdmacost --ignore policy-' 'rdmacost --fail-on w' 'rdmacost --fail-on=vf'
		'rdmacost --ignore a')
	local expected=$'policy-error policy-unmatched\nwarning\nvf-pages\nacs-redirect'
	same "$(bash_offers "${typed[@]}")" "$expected"
	same "$(zsh_offers "${typed[@]}")" "$expected"
}

@test "both shells offer the devices of a capture that the line names" {
	same "$(bash_offers 'rdmacost --example edge-box ir')" 'irdma0 irdma1 irdma2 irdma3'
	same "$(zsh_offers 'rdmacost --example edge-box ir')" 'irdma0 irdma1 irdma2 irdma3'
}

@test "a device's name is never run by completion" {
	machine host
	pci 0000:01:00.0 mlx5_core
	# shellcheck disable=SC2016
	netdev 0000:01:00.0 'e$(>ran)' carrier
	become_host
	# shellcheck disable=SC2016
	same "$(bash_offers 'rdmacost report e')" 'e\$\(\>ran\)'
	contains "$(zsh_offers 'rdmacost report e')" ran
	[ ! -e ran ]
}
