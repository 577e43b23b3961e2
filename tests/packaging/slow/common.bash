# The packages and the install are of the last commit, without optimisation to save time.

needs_git() {
	[ -e "$SOURCE_DIR/.git" ] || skip "the source is not a git checkout"
}

# logged COMMAND...: its output shows only if it fails.
logged() {
	"$@" >"$BATS_FILE_TMPDIR/log" 2>&1 3>&- || flunk "$* failed:" "$(tail -n 40 "$BATS_FILE_TMPDIR/log")"
}

# logged_or_skip COMMAND...: as logged, but status 77 says that it cannot be done here.
logged_or_skip() {
	local status=0
	"$@" >"$BATS_FILE_TMPDIR/log" 2>&1 3>&- || status=$?
	[ $status != 77 ] || skip "$(tail -n 1 "$BATS_FILE_TMPDIR/log")"
	[ $status = 0 ] || flunk "$* failed:" "$(tail -n 40 "$BATS_FILE_TMPDIR/log")"
}
