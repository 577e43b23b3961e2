unit_tests += {'diff': files('properties.c')}
fuzzers += {'diff': files('fuzz-diff.c')}
