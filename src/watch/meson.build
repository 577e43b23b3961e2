core_sources += files(
  'command.c',
  'growth.c',
  'print.c',
)
