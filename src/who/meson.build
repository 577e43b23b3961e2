core_sources += files(
  'command.c',
  'notes.c',
  'print.c',
  'print_json.c',
)
