# rdmacost's own part needs no libibverbs.
core_sources += files('settings.c')

if not verbs.found()
  subdir_done()
endif

ah_cache_sources = files('cache.c', 'chains.c', 'key.c', 'lock.c', 'pool.c', 'spreading.c')
ah_library_sources = files('library.c')
ah_preload_sources = files('preload/account.c', 'preload/preload.c', 'preload/real.c',
  'preload/tracker.c', 'settings.c')
ah_deps = [
  verbs.partial_dependency(compile_args: true, includes: true),
  dependency('libxxhash').partial_dependency(compile_args: true, includes: true),
  dependency('threads'),
  cc.find_library('dl', required: false),
]

# Both objects are loaded by other people's programs, which bring no sanitizer runtime. The tests
# compile the same sources again with one.
unsanitized = get_option('b_sanitize') == 'none' ? [] : ['-fno-sanitize=all']

ah_cache = static_library('ah-cache', ah_cache_sources, include_directories: includes,
  dependencies: ah_deps, c_args: unsanitized, pic: true, gnu_symbol_visibility: 'hidden')

ah_library = shared_library('rdmacost-ah', ah_library_sources, version: '1.0.0',
  include_directories: includes, dependencies: [ah_deps, verbs], link_with: ah_cache,
  c_args: unsanitized, gnu_symbol_visibility: 'hidden', link_depends: 'library.map',
  link_args: [unsanitized, '-Wl,--version-script=' + meson.current_source_dir() / 'library.map'],
  install: true)
ah_public = declare_dependency(link_with: ah_library, include_directories: '.')
install_headers('rdmacost-ah.h')
import('pkgconfig').generate(name: 'rdmacost-ah', requires: 'libibverbs',
  libraries: ['-L${libdir}', '-lrdmacost-ah'], install_dir: get_option('libdir') / 'pkgconfig',
  description: 'One reference-counted RDMA address handle for identical attributes')

shared_library('rdmacost-ah-preload', ah_preload_sources, include_directories: includes,
  dependencies: ah_deps, link_with: ah_cache, c_args: unsanitized,
  gnu_symbol_visibility: 'hidden', link_depends: 'preload/preload.map',
  link_args: [unsanitized,
    '-Wl,--version-script=' + meson.current_source_dir() / 'preload/preload.map'],
  install: true, install_dir: parts_dir)

if scdoc.found()
  custom_target('rdmacost-ah.3', input: '../../man/rdmacost-ah.3.scd', output: 'rdmacost-ah.3',
    command: scdoc_command, capture: true, install: true,
    install_dir: get_option('mandir') / 'man3')
endif
