if verbs.found()
  executable('hold-verbs', 'hold-verbs.c', dependencies: verbs)
endif

if have_bpf
  unit_tests += {'walks': files('walks.c')}
  fuzzers += {'walkers': files('fuzz-walkers.c')}
  executable('walk', 'walk.c', dependencies: core)
endif
