core_sources += files(
  'differences.c',
  'document.c',
  'fleet.c',
  'groups.c',
  'report.c',
  '../render/fleet.c',
  '../render/fleet_json.c',
  '../render/prometheus.c',
)
more_cli_sources += files('../cli/diff_input.c')
