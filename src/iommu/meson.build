core_sources += files(
  'command.c',
  'print.c',
  'print_json.c',
  'print_registers.c',
)
