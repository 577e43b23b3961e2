# A command is a name here and a file of that name. --help keeps this order.
commands = []
foreach name : ['report', 'snapshot', 'reclaim', 'restore', 'measure', 'watch', 'pages', 'iommu',
                'trace', 'bench', 'ah', 'diff']
  if fs.exists(name + '.c')
    commands += name
  endif
endforeach

cli_sources = files('command.c', 'commands.c', 'main.c', 'output.c', 'parts.c')
command_list = ''
foreach name : commands
  cli_sources += files(name + '.c')
  command_list += ' X(@0@)'.format(name)
endforeach
foreach name : ['source', 'diff_bench', 'diff_trace_dma', 'diff_report', 'trace_dma', 'trace_alloc']
  if fs.exists(name + '.c')
    cli_sources += files(name + '.c')
  endif
endforeach
cli_sources += more_cli_sources

config.set('FOR_EACH_COMMAND(X)', command_list)
config.set_quoted('PARTS_FROM_BINDIR', run_command('realpath', '-ms',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / parts_dir,
  check: true).stdout().strip())
