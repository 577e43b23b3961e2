core_sources += files(
  'bench.c',
  'function.c',
  'growth.c',
  'machine.c',
  'memory.c',
  'owners.c',
  'use.c',
)
