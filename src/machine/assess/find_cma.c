// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Registration pins pages for good, so the kernel first has to move them out of CMA. */
#include "base/units.h"
#include "machine/assess/assess.h"

/* Distributions set 32 to 128 MiB aside as a matter of course. */
#define MUCH_CMA (256 * MIB)

static uint64_t outside(struct fact bytes, uint64_t cma)
{
	return bytes.value > cma ? bytes.value - cma : 0;
}

void find_cma(struct machine *machine)
{
	const struct system *system = &machine->system;
	struct fact unused = system->shares[SHARE_FREE];
	uint64_t cma = system->cma_free_bytes.value;
	/* Kexec handover marks its scratch area as CMA, and adds it to no CMA area. */
	bool handover = system->cma_bytes.known && cma > system->cma_bytes.value;
	bool tight = outside(system->available_bytes.known ? system->available_bytes : unused,
			     cma) < cma;
	struct finding *finding;

	if (!machine->rdma_by_name.count || !unused.known || cma < MUCH_CMA || !(tight || handover))
		return;
	finding = add_finding(
		machine, NULL, "cma-blocks-pinning", tight ? SEVERITY_WARNING : SEVERITY_INFO,
		"%s of the free memory is CMA, and only the other %s can be pinned. Once that and the page cache are used up, registering memory fails with ENOMEM.",
		format_bytes(cma).text, format_bytes(outside(unused, cma)).text);
	finding->bytes = cma;
	finding->at_most = true;
	if (handover)
		finding->fix =
			"CmaFree exceeds CmaTotal, so it is kexec handover's scratch area. Unless this host is updated live through kexec, boot with kho=off.";
	else
		finding->fix =
			"If no device or hugetlb_cma= needs so much, boot with a smaller cma=.";
	if (tight)
		finding->comes_back = handover ? "of CMA for pinning, by booting with kho=off" :
						 "of CMA for pinning, by booting with less of it";
}
