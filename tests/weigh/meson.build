if have_bpf
  unit_tests += {'walks': files('walks.c')}
  fuzzers += {'walkers': files('fuzz-walkers.c')}
  executable('walk', 'walk.c', dependencies: core)
endif
