# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Through env, because setpriv itself still has root's right to search any folder.
record version as_nobody env rdmacost --version
record name as_nobody id -un
