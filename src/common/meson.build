core_deps += [dependency('json-c', static: portable), dependency('smartcols')]
core_sources += files(
  'chart.c',
  'command.c',
  'helpers.c',
  'json.c',
  'meter.c',
  'options.c',
  'output.c',
  'owners.c',
  'print_owners.c',
  'runner.c',
  'source.c',
  'table.c',
)

config.set_quoted('PARTS_FROM_BINDIR', run_command('realpath', '-ms',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / parts_dir,
  check: true).stdout().strip())
