# A command is a name here and a file of that name. --help keeps this order.
commands = ['report', 'snapshot', 'reclaim', 'restore', 'measure', 'watch', 'pages', 'iommu',
            'trace', 'bench', 'ah', 'diff']

cli_sources = files(
  'ah_ledger.c',
  'bench_child.c',
  'bench_meter.c',
  'bench_options.c',
  'bench_orders.c',
  'change.c',
  'command.c',
  'commands.c',
  'diff_bench.c',
  'diff_input.c',
  'diff_trace_dma.c',
  'main.c',
  'output.c',
  'parts.c',
  'source.c',
  'trace_alloc.c',
  'trace_dma.c',
  'wrapped.c',
)
command_list = ''
foreach name : commands
  cli_sources += files(name + '.c')
  command_list += ' X(@0@)'.format(name)
endforeach

config.set('FOR_EACH_COMMAND(X)', command_list)
config.set_quoted('PARTS_FROM_BINDIR', run_command('realpath', '-ms',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / parts_dir,
  check: true).stdout().strip())
