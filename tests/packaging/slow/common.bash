# These tests build the last commit, without optimisation to save time.

needs_git() {
	[ -e "$SOURCE_DIR/.git" ] || skip "the source is not a git checkout"
}

# logged COMMAND...: its output shows only if it fails.
logged() {
	"$@" >"$BATS_FILE_TMPDIR/log" 2>&1 3>&- || flunk "$* failed:" "$(tail -n 40 "$BATS_FILE_TMPDIR/log")"
}
