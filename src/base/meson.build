core_deps += [
  dependency('libxxhash').partial_dependency(compile_args: true, includes: true),
  dependency('zlib', static: portable),
  # For its headers alone: it is loaded when a packed file is met.
  dependency('libarchive').partial_dependency(compile_args: true, includes: true),
  cc.find_library('dl', required: false),
]
core_sources += files(
  'alloc.c',
  'arena.c',
  'buffer.c',
  'error.c',
  'file.c',
  'histogram.c',
  'input.c',
  'map.c',
  'parse.c',
  'record.c',
  'replace.c',
  'stats.c',
  'text.c',
  'units.c',
  'unpack.c',
  'words.c',
)
