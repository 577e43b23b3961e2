# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The start of the shell that `guest -s` gives.

# shellcheck source=drivers.bash
. "$SOURCE_DIR/tests/lab/drivers.bash"
PS1='guest# '
cd || return
[ ! -f /etc/motd ] || cat /etc/motd
