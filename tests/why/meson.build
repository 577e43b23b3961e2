unit_tests += {'why': files('properties.c'), 'why-judge': files('judge.c')}
fuzzers += {'why-log': files('fuzz-log.c')}
