# The registry: NAME.c defines NAME_driver. NAME_tables.c, if there is one, is its walker.
nic_drivers = [
  'bng',
  'bnxt',
  'cxgb4',
  'efa',
  'erdma',
  'hfi1',
  'hns',
  'ionic',
  'irdma',
  'mana',
  'mlx4',
  'mlx5',
  'qedr',
]

core_sources += files(
  'drivers.c',
  'irdma_estimate.c',
  'mlx5_findings.c',
  'mlx5_keys.c',
  'mlx5_log.c',
  'mlx5_pages.c',
  'tables_query.c',
)
if have_bpf
  core_sources += files('walker.c', 'weigh.c')
endif

driver_list = ''
foreach name : nic_drivers
  driver_list += ' X(@0@)'.format(name)
  core_sources += files(name + '.c')
  if have_bpf and fs.exists(name + '_tables.c')
    core_sources += files(name + '_tables.c')
  endif
endforeach
config.set('FOR_EACH_DRIVER(X)', driver_list)
