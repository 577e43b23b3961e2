# The scripts beside this file build these. They need none of the tests' packages.
executable('bench-harness', 'bench-harness.c', dependencies: core, build_by_default: false)

glib = dependency('glib-2.0', required: false, include_type: 'system')
if verbs.found() and glib.found()
  executable('ah-cache', 'ah-cache.c', 'ah-rivals.c', include_directories: includes,
    link_with: ah_cache, dependencies: [ah_deps, ah_stub, ah_public, glib],
    build_by_default: false)
endif
