unit_tests += {'why': files('properties.c')}
fuzzers += {'why-log': files('fuzz-log.c')}
