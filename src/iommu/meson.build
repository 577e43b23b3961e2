core_sources += files(
  '../assess/iommu.c',
  '../collect/gpu_paths.c',
  '../collect/iommu.c',
  '../render/iommu.c',
  '../render/iommu_json.c',
  '../render/iommu_registers.c',
  'acs.c',
  'decode.c',
  'listing.c',
  'log.c',
  'registers.c',
)
