# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# bash completion for rdmacost. Commands and options come from --help, so they cannot fall behind.
# shellcheck disable=SC2034

# Offers the words on standard input. `compgen -W` would run what a device's name might hold.
_rdmacost_offer() {
	local word
	while read -r word; do
		[[ $word && $word == "$cur"* ]] || continue
		printf -v word %q "$word"
		COMPREPLY+=("$word")
	done < <(tr -s ' ,' '\n')
}

# _rdmacost_devices COLUMNS: of this host, or of the capture that the line names.
_rdmacost_devices() {
	local source=() i
	for ((i = 1; i < cword - 1; i++)); do
		[[ ${words[i]} != --@(from|example) ]] || source=("${words[@]:i:2}")
	done
	"$program" report "${source[@]}" --all -n -o "$1" 2>/dev/null </dev/null |
		tr -s ' ,' '\n' | grep '[[:alnum:]]' | grep -vx unknown
}

# _rdmacost_findings [WORD...]: their ids, and those words.
_rdmacost_findings() {
	_rdmacost_offer <<<"$* $(sed '1,/^Findings/d; /^ /!d' <<<"$help")"
}

_rdmacost_value() {
	case $prev in
	--format) _rdmacost_offer < <(sed -n 's/^ *--format FORMAT//p' <<<"$help" | sed 's/ or / /') ;;
	--example) _rdmacost_offer <<<'spark edge-box' ;;
	--fail-on) _rdmacost_findings info warning critical ;;
	--ignore) _rdmacost_findings ;;
	--model) _rdmacost_offer <<<'fixed rotating' ;;
	--user) _rdmacost_offer < <(compgen -u) ;;
	--pid) _pids ;;
	--by) _rdmacost_offer <<<'process job cgroup user device' ;;
	--device) _rdmacost_offer < <(_rdmacost_devices device) ;;
	--driver) _rdmacost_offer < <(_rdmacost_devices driver) ;;
	*)
		case $(grep -m1 -E -- "^ +(-., )?${prev}[ ,]" <<<"$help") in
		*' DIR'*) _filedir -d ;;
		*' '@(FILE|PATH)*) _filedir ;;
		esac
		;;
	esac
}

_rdmacost_operand() {
	case $command/$subcommand in
	snapshot/* | pages/* | diff/*) _filedir ;;
	trace/) _rdmacost_offer <<<'dma alloc verbs' ;;
	bench/) _rdmacost_offer <<<'mr ah qp cq pd' ;;
	trace/* | bench/* | ah/* | why/*) ;;
	*) _rdmacost_offer < <(_rdmacost_devices function,device,netdev) ;;
	esac
}

_rdmacost() {
	local cur prev words cword split program command=report subcommand='' commands help i
	_init_completion -s -n : || return
	program=${words[0]/#\~\//$HOME/}
	commands=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\) .*/\1/p')

	for ((i = 1; i < cword; i++)); do
		if [[ ${words[i]} == -- ]]; then
			_command_offset $((i + 1))
			return
		elif ((i == 1)) && grep -qxF -- "${words[i]}" <<<"$commands"; then
			command=${words[i]}
		elif [[ $command/${words[i]} == @(trace/@(dma|alloc|verbs)|bench/@(mr|ah|qp|cq|pd)) ]]; then
			subcommand=${words[i]}
		fi
	done
	help=$("$program" "$command" ${subcommand:+"$subcommand"} --help 2>/dev/null)

	if [[ $prev =~ ^-[-a-zA-Z]+$ ]] && grep -qE -- "^ +(-., )?$prev(, --[-a-z]+)? [^ ]" <<<"$help"; then
		_rdmacost_value
	elif [[ $cur == -* ]]; then
		_rdmacost_offer < <(sed -n 's/^ \{2,6\}\(-., \)\?\(--[-a-z0-9]\+\).*/\2/p' <<<"$help")
	else
		((cword > 1)) || _rdmacost_offer <<<"$commands"
		_rdmacost_operand
	fi
	__ltrim_colon_completions "$cur"
}

complete -F _rdmacost rdmacost
