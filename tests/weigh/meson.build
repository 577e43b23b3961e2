unit_tests += {'growth': files('growth.c')}

if have_bpf
  unit_tests += {'walks': files('walks.c')}
  fuzzers += {'walkers': files('fuzz-walkers.c')}
  executable('walk', 'walk.c', dependencies: core)
endif
