core_sources += files(
  '../base/histogram.c',
  '../base/stats.c',
  '../render/chart.c',
)
