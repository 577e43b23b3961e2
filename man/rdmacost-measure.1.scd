rdmacost-measure(1)

# NAME

rdmacost-measure - weigh an idle function by parking and restoring it

# SYNOPSIS

*rdmacost measure* [_OPTION_...] _DEVICE_...

# DESCRIPTION

Weighs any driver. Each round unbinds the RDMA auxiliary device and then the
function, lets free memory settle after each, and restores both. The result is
the median of the rounds. It is stored, and the report shows it as *measured*
while the hardware, firmware, driver and kernel stay the same.

It has the guards, the lock, the journal and the fabric check of
*rdmacost-reclaim*(1), and puts the device back as *rdmacost-restore*(1) does.

# OPTIONS

*--rdma-only*
	Weigh only the RDMA part. Ethernet stays up, so the port may be live.

*--rounds* _N_
	From 1 to 100. The default is 3.

*-y*, *--yes*, *--ping* _ADDR_, *--allow* _GUARD_, *--window* _SECONDS_, *--timeout* _SECONDS_
	See *rdmacost-reclaim*(1).

*--format* _FORMAT_, *--json*, *--write* _FILE_
	See *rdmacost*(1).

# EXIT STATUS

As for *rdmacost-reclaim*(1).

# EXAMPLES

	rdmacost measure mlx5_0

	rdmacost measure --rdma-only --yes --json irdma0 irdma1

# SEE ALSO

*rdmacost*(1), *rdmacost-reclaim*(1), *rdmacost-restore*(1)
