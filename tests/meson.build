cmocka = dependency('cmocka', required: get_option('tests'))
# The arm64 run has no cmocka, and asks for this one by name.
if have_bpf
  executable('reach', 'iommu/reach.c', dependencies: core, build_by_default: cmocka.found())
endif
if not cmocka.found()
  subdir_done()
endif

# Each folder adds {name: sources} to these. Both kinds are linked with the core.
unit_tests = {}
fuzzers = {}

foreach folder : ['base', 'host', 'drivers', 'libah', 'report', 'who', 'watch', 'why', 'reclaim',
                  'pages', 'iommu', 'trace', 'bench', 'diff']
  subdir(folder)
endforeach

foreach name, sources : unit_tests
  program = executable('test-' + name, sources, dependencies: [core, cmocka, dependency('threads')])
  test(name, program, timeout: 300)
endforeach

foreach name, sources : get_option('fuzz') ? fuzzers : {}
  executable('fuzz-' + name, sources, dependencies: core, c_args: '-fsanitize=fuzzer',
    link_args: '-fsanitize=fuzzer')
endforeach
