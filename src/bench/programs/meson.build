if not verbs.found()
  subdir_done()
endif

bench_shared = declare_dependency(dependencies: [core, verbs],
  link_whole: static_library('bench-main', 'main.c', 'verbs.c', dependencies: [core, verbs]))

executable('rdmacost-bench', 'local.c', dependencies: bench_shared,
  install: true, install_dir: parts_dir)

mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
if mpi.found()
  executable('rdmacost-bench-mpi', 'mpi.c', dependencies: [bench_shared, mpi],
    install: true, install_dir: parts_dir)
endif
