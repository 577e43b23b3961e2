#!/usr/bin/env bats
# `rdmacost ah` as a wrapper, and what it prints.
# shellcheck disable=SC2016,SC2154

load ../helpers
load ../libah/ah

@test "the table gives the counts, the failures and the saving on standard error" {
	run -0 --separate-stderr rdmacost ah --max-age 10000 -- scenarios exhaust
	same "$output" 50
	contains "$stderr" "DEVICE CREATES DUPLICATES FAILED PEAK LIVE PEAK DISTINCT MAX_AH"
	contains "$stderr" "stub0 100 49 50 50 1 50"
	contains "$stderr" "50 creates with errno 12 (Cannot allocate memory)"
	contains "$stderr" "--share would spare stub0 49 creates"
	contains "$stderr" "need 1 handle at the peak instead of 50"
	run -0 rdmacost ah "${SHARE[@]}" -- scenarios exhaust
	contains "$output" "spared stub0 99 creates; at the peak it held 1 handle for the program's 100"
}

@test "input, output, arguments and status are the command's" {
	watched 3 sh -c 'cat; echo "$@"; echo aside >&2; exit 3' sh --share -- '' <<<hello
	same "$output" $'hello\n--share -- '
	same "$stderr" aside
}

@test "our own failures are 125 to 127, and leave an older result alone" {
	echo older >"$REPORT"
	run -127 rdmacost ah --write "$REPORT" -- no-such-program
	contains "$output" "cannot run 'no-such-program'"
	watched 126 -- /dev/null
	watched 125 --max-age 0 -- true
	watched 125 --no-such-option -- true
	watched 2
	same "$(<"$REPORT")" older
	run -125 rdmacost ah --write /nonexistent/report -- touch "$BATS_TEST_TMPDIR/ran"
	[ ! -e "$BATS_TEST_TMPDIR/ran" ]
}

@test "a signal to rdmacost reaches the command, and the report still comes" {
	mkfifo "$BATS_TEST_TMPDIR/pipe"
	exec 8<>"$BATS_TEST_TMPDIR/pipe" 9<> <(:)
	rdmacost ah --json --write "$REPORT" -- scenarios linger <&9 >&8 3>&- &
	read -r -t 100 _ <&8
	kill -TERM $!
	wait $! || same $? 143
	reported '[.signal, .creates]' '[15,100]'
}

@test "a signal that the command sends to rdmacost does not come back to it" {
	watched 5 -- sh -c 'kill -TERM $PPID; sleep 1; exit 5'
	reported .exit_status 5
}

@test "the command inherits blocked and ignored signals as they were" {
	local start=(env --ignore-signal=CHLD --ignore-signal=HUP --block-signal=USR1)
	local show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
	same "$("${start[@]}" rdmacost ah -- "${show[@]}" 2>/dev/null)" "$("${start[@]}" "${show[@]}")"
}

@test "the user's own preloads stay first, and libibverbs is not dragged in" {
	LD_PRELOAD=libm.so.6 watched 0 -- sh -c 'echo "$LD_PRELOAD"; cat /proc/self/maps'
	[[ $output == libm.so.6:/*/librdmacost-ah-preload.so$'\n'* ]]
	lacks "$output" libibverbs
	lacks "$(readelf -d "$RDMACOST_BUILD/rdmacost")" libibverbs
}

@test "a program built with AddressSanitizer still starts" {
	echo 'int main(void) { return 0; }' |
		gcc -x c -fsanitize=address -o "$BATS_TEST_TMPDIR/sanitized" - || skip "gcc has no ASan"
	watched 0 -- setarch -R "$BATS_TEST_TMPDIR/sanitized"
}

@test "a static program's counts are unknown, not zero" {
	echo 'int main(void) { return 0; }' | cc -x c -static -o "$BATS_TEST_TMPDIR/static" -
	watched 0 -- "$BATS_TEST_TMPDIR/static"
	counts_are null null null null
	notes_are not-observed
	valid_json ah "$REPORT"
}

@test "it works from a folder whose name LD_PRELOAD cannot hold, and says when a part is missing" {
	local home="$BATS_TEST_TMPDIR/my tools:1"
	mkdir -p "$home/src/libah"
	cp "$RDMACOST_BUILD/rdmacost" "$home"
	run -125 "$home/rdmacost" ah -- true
	contains "$output" "cannot find librdmacost-ah-preload.so"
	cp "$RDMACOST_BUILD/src/libah/librdmacost-ah-preload.so" "$home/src/libah"
	"$home/rdmacost" ah --json --write "$REPORT" -- sh -c 'scenarios hold; true'
	counts_are 100 90 100 0
}

@test "a command's name stays text" {
	ln -s /bin/true "$BATS_TEST_TMPDIR/"$'\e[2J\xff'
	run -0 rdmacost ah -- "$BATS_TEST_TMPDIR/"$'\e[2J\xff'
	contains "$output" '\x1b[2J\xff'
}

@test "every kind of document obeys the schema" {
	cd "$BATS_TEST_TMPDIR"
	rdmacost ah --json --write 1 -- scenarios failures
	rdmacost ah --json --write 2 --share -- sh -c 'scenarios twice 2; scenarios exhaust'
	rdmacost ah --json --write 3 -- scenarios crash 9 || same $? 137
	rdmacost ah --json -- private-handle 2>from-stderr
	valid_json ah 1 2 3 from-stderr
}

# written PATTERN VARIABLE=VALUE...: the files that `ah --write PATTERN` leaves in an empty folder.
written() (
	cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")" &&
		env -i "${@:2}" "$RDMACOST_BUILD/rdmacost" ah --write "$1" -- /bin/true && ls -A
)

@test "two ranks leave two files, each with its host and rank" {
	local rank
	cd "$BATS_TEST_TMPDIR"
	for rank in 0 1; do
		PMI_RANK=$rank rdmacost ah --json --write ah.%h.%r -- scenarios hold
		json_is '[.hostname, .rank, .creates]' "[\"$(uname -n)\",$rank,100]" "ah.$(uname -n).$rank"
	done
	valid_json ah ah.*
	PMI_RANK=3 run -0 rdmacost ah -- true
	contains "$output" "Address handles of true, rank 3 on $(uname -n)"
}

@test "the rank is that of the innermost launcher" {
	local name
	for name in OMPI_COMM_WORLD_RANK PMI_RANK PMIX_RANK SLURM_PROCID RANK; do
		same "$(written %r $name=12)" 12
	done
	same "$(written %r SLURM_PROCID=0 OMPI_COMM_WORLD_RANK=5)" 5
	same "$(written %r SLURM_PROCID=0 PMI_RANK=5)" 5
	same "$(written %r SLURM_PROCID=1 PMIX_RANK=1 TORCHELASTIC_RUN_ID=none RANK=9)" 9
	same "$(written %r SLURM_PROCID=1 RANK=0)" 1
	same "$(written %r SLURM_PROCID=1 PMI_RANK=)" 1
}

@test "the job and the pid fill a name in, and lead to no other folder" {
	same "$(written %j.%r SLURM_JOB_ID=77 SLURM_PROCID=2)" 77.2
	same "$(written %j PBS_JOBID=../up)" .._up
	same "$(written %j LSB_JOBID=..)" __
	cd "$BATS_TEST_TMPDIR"
	run -0 rdmacost ah --write of-%p -- sh -c 'echo $PPID'
	[ -s "of-$output" ]
}

@test "a percent sign that is no pattern stays" {
	local name
	for name in 50% 50%.json a%20b %%a %; do same "$(written $name)" $name; done
	same "$(written %%r)" %r
	same "$(written %x%%%r% RANK=4)" %x%4%
	mkdir "$BATS_TEST_TMPDIR/50%read"
	RANK=4 rdmacost ah --write "$BATS_TEST_TMPDIR/50%read/%r" -- true
	[ -s "$BATS_TEST_TMPDIR/50%read/4" ]
}

@test "without a rank or a job to fill in, the command is not run" {
	cd "$BATS_TEST_TMPDIR"
	run -125 env -i "$RDMACOST_BUILD/rdmacost" ah --write %r -- /bin/touch ran
	contains "$output" '%r needs one of OMPI_COMM_WORLD_RANK, PMI_RANK, PMIX_RANK, SLURM_PROCID, RANK'
	[ ! -e ran ]
	run -125 written %r PMI_RANK=../x
	contains "$output" "%r needs a number, and PMI_RANK is '../x'"
	run -125 written %j
	contains "$output" '%j needs one of SLURM_JOB_ID'
}

@test "the manual's line for mpirun leaves a file for each rank" {
	local words
	command -v mpirun.openmpi >/dev/null || skip "Open MPI is not installed"
	cd "$BATS_TEST_TMPDIR"
	ln -s /bin/true solver
	read -ra words < <(grep -oP '^\tmpirun \K.*' "$SOURCE_DIR/man/rdmacost-ah.1.scd")
	timeout 120 mpirun.openmpi --allow-run-as-root --oversubscribe -np 2 "${words[@]}" </dev/null
	same "$(echo ah.*)" "ah.$(uname -n).0 ah.$(uname -n).1"
}
