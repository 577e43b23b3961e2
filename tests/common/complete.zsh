# complete.zsh FOLDER RESULT LINE...: appends to RESULT what zsh's line editor offers at the end of
# each LINE, as one line each. FOLDER holds the completion function. It needs a terminal.
fpath=( $1 $fpath )
result=$2
shift 2
autoload -U compinit
compinit -uD
unsetopt auto_list

compadd() {
	local -a hits
	if (( ! ${@[(I)-[ODA]*]} )); then
		builtin compadd -O hits "$@"
		offered+=( $hits )
	fi
	builtin compadd "$@"
}

# vared would complete the value of a variable.
complete-as-command() {
	unset 'compstate[vared]'
	_main_complete
}
zle -C complete-as-command complete-word complete-as-command

zle-line-init() {
	CURSOR=$#BUFFER
	zle complete-as-command
	zle accept-line
}
zle -N zle-line-init

for typed; do
	offered=()
	vared typed
	print -r -- ${(uo)offered} >>$result
done
