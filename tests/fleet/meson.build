unit_tests += {'fleet': files('properties.c')}
fuzzers += {'diff': files('fuzz-diff.c')}
