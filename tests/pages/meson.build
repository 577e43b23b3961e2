unit_tests += {'pages': files('properties.c')}
fuzzers += {'pages': files('fuzz-pages.c')}

executable('make-dump', 'make-dump.c')
shared_module('large-pages', 'large-pages.c', name_prefix: '', override_options: 'b_sanitize=none',
  dependencies: cc.find_library('dl', required: false))
