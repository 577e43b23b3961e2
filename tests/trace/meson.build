executable('scatter', 'scatter.c')
executable('fill-pipes', 'fill-pipes.c')
if verbs.found()
  foreach name : ['provoke', 'verbs-load']
    executable(name, name + '.c', dependencies: [verbs, dependency('threads')],
      override_options: 'b_sanitize=none')
  endforeach
endif
unit_tests += {'trace': files('properties.c')}
fuzzers += {'trace-saved': files('fuzz-saved.c'), 'trace-symbols': files('fuzz-symbols.c')}
