core_sources += files(
  'differences.c',
  'document.c',
  'fleet.c',
  'groups.c',
  'report.c',
)
