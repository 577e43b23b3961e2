core_sources += files(
  'command.c',
  'print.c',
  'print_details.c',
  'print_findings.c',
  'print_json.c',
  'print_prometheus.c',
  'print_summary.c',
  'print_table.c',
  'snapshot_command.c',
)
