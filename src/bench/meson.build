core_sources += files(
  '../base/histogram.c',
  '../base/stats.c',
  '../host/btf.c',
  '../model/bench.c',
  '../render/bench_json.c',
  '../render/bench_table.c',
  '../render/chart.c',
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
more_cli_sources += files(
  '../cli/bench_child.c',
  '../cli/bench_meter.c',
  '../cli/bench_options.c',
  '../cli/bench_orders.c',
)
