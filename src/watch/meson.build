core_sources += files(
  'command.c',
  'growth.c',
  'owners.c',
  'print.c',
  'series.c',
)
