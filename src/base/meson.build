core_deps += dependency('libxxhash').partial_dependency(compile_args: true, includes: true)
core_sources += files(
  'alloc.c',
  'arena.c',
  'buffer.c',
  'error.c',
  'file.c',
  'histogram.c',
  'map.c',
  'parse.c',
  'paste.c',
  'record.c',
  'replace.c',
  'stats.c',
  'text.c',
  'units.c',
  'words.c',
)
