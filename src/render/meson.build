core_deps += [dependency('json-c', static: portable), dependency('smartcols', static: portable)]
core_sources += files(
  'json.c',
  'table.c',
)
