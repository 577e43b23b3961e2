if not verbs.found()
  subdir_done()
endif

# Not `core`, which is linked whole: these take only the few objects that they use.
bench_shared = declare_dependency(
  link_with: [static_library('bench-verbs', 'channel.c', 'verbs.c', include_directories: includes,
                dependencies: verbs), core_library],
  include_directories: includes, dependencies: [verbs, math])

executable('rdmacost-bench', 'local.c', dependencies: bench_shared,
  install: true, install_dir: parts_dir)

mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
if mpi.found()
  executable('rdmacost-bench-mpi', 'mpi.c', dependencies: [bench_shared, mpi],
    install: true, install_dir: parts_dir)
endif
