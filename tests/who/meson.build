unit_tests += {'owners': files('properties.c')}
if verbs.found()
  executable('hold-regions', 'hold-regions.c', dependencies: [verbs, dependency('threads')])
endif
