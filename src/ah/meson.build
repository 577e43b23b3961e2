core_sources += files(
  'command.c',
  'counts.c',
  'print.c',
  'task.c',
)
