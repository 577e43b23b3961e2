/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What sysfs adds to a trace of mappings. */
#pragma once

#include "base/error.h"
#include "host/host.h"
#include "trace/dma_trace.h"

/*
 * Turns the names given into the kernel's names for what maps DMA, in the trace's arena. Notes each
 * RDMA device among them, or on the host if none is named, that bypasses the DMA API.
 */
int dma_trace_choose_devices(struct host *host, const struct strings *names,
			     struct dma_trace *trace, struct strings *chosen, struct error *error);
void dma_trace_add_domains(struct host *host, struct dma_trace *trace);
