project('rdmacost', 'c',
  version: '0.1.0',
  license: 'GPL-2.0-only OR BSD-2-Clause',
  meson_version: '>= 0.56',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    '-Wformat=2', '-Wmissing-prototypes', '-Wold-style-definition', '-Wpointer-arith', '-Wshadow',
    '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
    # Callbacks share a signature, and designated initialisers leave the rest zero on purpose.
    '-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wno-format-nonliteral'),
  language: 'c')

portable = get_option('portable')
math = cc.find_library('m')
verbs = dependency('libibverbs', required: get_option('verbs'))
summary('Benchmarks and address handles', verbs.found(), bool_yn: true)

# scdoc reads standard input alone, which meson can feed only from 0.59.
scdoc = find_program('scdoc', required: get_option('man'), native: true)
scdoc_command = [find_program('sh'), '-c', 'exec "$0" <"$1"', scdoc, '@INPUT@']

# Where helper executables and the preload object are installed, below the prefix.
parts_dir = get_option('libexecdir') / 'rdmacost'

config = configuration_data()
config.set_quoted('RDMACOST_VERSION', meson.project_version())

includes = include_directories('.', 'src')

# The core is all of rdmacost but its main().
core_sources = []
core_deps = [math]
core_args = get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : []

subdir('src')

# dependency() takes a shared library for a missing static one, and only warns.
linked_in = {'json-c': 'json-c', 'zlib': 'z'} + (have_bpf ? {'libbpf': 'bpf', 'libelf': 'elf'} : {})
foreach package, name : portable ? linked_in : {}
  cc.find_library(name, static: true, dirs: dependency(package).get_variable(pkgconfig: 'libdir'))
endforeach

core_library = static_library('core', core_sources, include_directories: includes,
  dependencies: core_deps, c_args: core_args)
core = declare_dependency(link_with: core_library, include_directories: includes,
  dependencies: core_deps)

configure_file(output: 'config.h', configuration: config)

# Defined here so that it lands at the top of the build folder.
rdmacost = executable('rdmacost', 'src/main.c', dependencies: core, install: true)

subdir('src/bench/programs')
subdir('man')
subdir('packaging')
if verbs.found()
  subdir('tests/libah/stub') # a libibverbs for both the benchmarks and the tests
endif
subdir('benchmarks')
subdir('tests')
