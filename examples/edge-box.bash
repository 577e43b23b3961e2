# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The guest's part of `rebuild`.
. "$SOURCE_DIR/tests/lab/drivers.bash"

load_irdma 0000:01:00.{0..3}
# Which function got which name varies, so all give theirs up first.
for stem in unnamed irdma; do
	for number in {0..3}; do rename "0000:01:00.$number" "$stem$number" "eno$((number + 1))"; done
done
setup_edge_box
rdmacost snapshot snapshot
