core_sources += files(
  'assess.c',
  'find_driver_faults.c',
  'find_memlock.c',
  'find_unused.c',
  'function_use.c',
  'guard.c',
  'iommu.c',
  'link_users.c',
  'memory.c',
  'plan.c',
  'rdma_use.c',
  'totals.c',
)
