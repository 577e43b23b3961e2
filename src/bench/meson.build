core_sources += files(
  'arbiter.c',
  'compare.c',
  'judge.c',
  'pool.c',
  'saved.c',
  'simulate.c',
  'tally.c',
  'wire.c',
  'worker.c',
)
