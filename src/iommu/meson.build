core_sources += files(
  'command.c',
  'listing.c',
  'log.c',
  'print.c',
  'print_json.c',
  'print_registers.c',
)
