executable('scatter', 'scatter.c')
unit_tests += {'trace': files('properties.c')}
fuzzers += {'trace-saved': files('fuzz-saved.c'), 'trace-symbols': files('fuzz-symbols.c')}
