unit_tests += {'iommu': files('properties.c')}
fuzzers += {'iommu-log': files('fuzz-log.c'), 'iommu-acs': files('fuzz-acs.c')}
