# Assertions on the JSON report in $output.

# at NAME: the jq filter for one function.
at() {
	echo ".functions[] | select(.name == \"$1\")"
}

# use_is NAME RDMA FUNCTION [ID...]: both verdicts, and all the evidence that is more than a remark.
use_is() {
	json_is "$(at "$1") | .use | [.rdma, .function,
		([.evidence[] | select(.verdict != \"idle\") | .id] | unique[])] | join(\" \")" "${*:2}"
}

# evidence NAME ID: its texts.
evidence() {
	jq -r "$(at "$1") | .use.evidence[] | select(.id == \"$2\") | .text" <<<"$output"
}

# findings_of ID: the functions that have it, or "host".
findings_of() {
	jq -r "[.findings[] | select(.id == \"$1\") | .function // \"host\"] | join(\" \")" <<<"$output"
}

# finding ID: the severity, text and fix of each.
finding() {
	jq -r ".findings[] | select(.id == \"$1\") | .severity, .text, .fix // empty" <<<"$output"
}

# report [ARGUMENT...]: on the tree being built. The document is kept for the schema test.
report() {
	run -0 --separate-stderr rdmacost --json --from "$TREE" "$@"
	echo "$output" >"$(mktemp -p "$BATS_FILE_TMPDIR" XXXXXX.json)"
}

check_documents() {
	local documents=("$BATS_FILE_TMPDIR"/*.json)
	[ ! -f "${documents[0]}" ] || valid_json report "${documents[@]}"
}
