core_sources += files(
  'bench.c',
  'dma_trace.c',
  'function.c',
  'growth.c',
  'machine.c',
  'memory.c',
  'owners.c',
  'parking.c',
  'plan.c',
  'stored.c',
  'use.c',
)
