core_deps += [dependency('json-c', static: portable), dependency('smartcols', static: portable)]
core_sources += files(
  'json.c',
  'report.c',
  'report_details.c',
  'report_findings.c',
  'report_json.c',
  'report_summary.c',
  'report_table.c',
  'table.c',
)
