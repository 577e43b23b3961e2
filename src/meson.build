# Each folder adds to core_sources and core_deps. The layers come first, from the bottom.
foreach folder : ['base', 'bpf', 'libah', 'host', 'machine', 'common',
                  'report', 'who', 'watch', 'why', 'reclaim', 'pages', 'iommu', 'trace', 'bench', 'ah',
                  'diff']
  subdir(folder)
endforeach

# Each is a `struct command` and a manual page. --help keeps this order.
commands = ['report', 'who', 'why', 'snapshot', 'reclaim', 'restore', 'measure', 'watch', 'pages',
            'iommu', 'trace', 'bench', 'ah', 'diff']
command_list = ''
foreach name : commands
  command_list += ' X(@0@)'.format(name)
endforeach
config.set('FOR_EACH_COMMAND(X)', command_list)
