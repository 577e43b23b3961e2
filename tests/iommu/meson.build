unit_tests += {'iommu': files('properties.c')}
fuzzers += {'iommu-log': files('fuzz-log.c'), 'iommu-acs': files('fuzz-acs.c')}

if have_bpf
  unit_tests += {'io-tables': files('io_tables.c')}
endif
