unit_tests += {'pages': files('properties.c')}
fuzzers += {'pages': files('fuzz-pages.c')}

executable('make-dump', 'make-dump.c')
