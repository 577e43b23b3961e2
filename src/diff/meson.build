core_sources += files(
  'command.c',
  'differences.c',
  'fleet.c',
  'groups.c',
  'input.c',
  'print.c',
  'print_json.c',
  'report.c',
)
