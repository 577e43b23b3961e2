# In a folder of its own, so that only programs that ask for it find it.
ah_stub = declare_dependency(include_directories: '.', link_with: shared_library('ibverbs',
  'stub.c', soversion: '1', dependencies: ah_deps, link_depends: 'stub.map',
  build_by_default: false,
  c_args: [unsanitized, '-fsemantic-interposition', '-fno-inline'],
  link_args: [unsanitized, '-Wl,-Bno-symbolic',
    '-Wl,--version-script=' + meson.current_source_dir() / 'stub.map']))
