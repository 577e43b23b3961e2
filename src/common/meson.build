json_c = dependency('json-c', version: '>= 0.13', static: portable)
core_deps += [json_c, dependency('smartcols')]
if json_c.version().version_compare('< 0.14')
  core_deps += declare_dependency(compile_args: '-includecommon/json_compat.h')
endif

core_sources += files(
  'chart.c',
  'columns.c',
  'command.c',
  'document.c',
  'helpers.c',
  'json.c',
  'meter.c',
  'options.c',
  'output.c',
  'owners.c',
  'print_owners.c',
  'runner.c',
  'saved_report.c',
  'source.c',
  'table.c',
  'waiting.c',
)

config.set_quoted('PARTS_FROM_BINDIR', run_command('realpath', '-ms',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / parts_dir,
  check: true).stdout().strip())
