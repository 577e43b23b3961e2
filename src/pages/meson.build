core_sources += files(
  'allocinfo.c',
  'command.c',
  'open.c',
  'page_owner.c',
  'parser.c',
  'print.c',
  'read.c',
  'show_stacks.c',
  'vmallocinfo.c',
)
