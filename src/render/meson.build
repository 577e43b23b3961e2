core_deps += [dependency('json-c', static: portable), dependency('smartcols', static: portable)]
core_sources += files(
  'ah.c',
  'bench_json.c',
  'bench_table.c',
  'chart.c',
  'json.c',
  'owners.c',
  'pages.c',
  'report.c',
  'report_details.c',
  'report_findings.c',
  'report_json.c',
  'report_summary.c',
  'report_table.c',
  'table.c',
  'watch.c',
)
