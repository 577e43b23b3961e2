core_sources += files(
  'bnxt.c',
  'drivers.c',
  'efa.c',
  'findings.c',
  'hfi1.c',
  'irdma.c',
  'irdma_estimate.c',
  'mlx4.c',
  'mlx5.c',
  'qedr.c',
  'tables_query.c',
)

if have_bpf
  core_sources += files(
    'bnxt_tables.c',
    'irdma_tables.c',
    'mlx4_tables.c',
    'mlx5_tables.c',
    'walker.c',
    'weigh.c',
  )
endif
