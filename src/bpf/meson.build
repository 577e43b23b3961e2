wanted = get_option('bpf')
libbpf = dependency('libbpf', version: '>= 1.0', required: wanted, static: portable)
bpf_clang = find_program('clang', required: wanted, native: true)
bpftool = find_program(run_command('find-bpftool', check: true).stdout().strip(),
  required: wanted, native: true)

have_bpf = libbpf.found() and bpf_clang.found() and bpftool.found()
config.set10('HAVE_BPF', have_bpf)
summary('Driver tables and tracers', have_bpf, bool_yn: true)

core_sources += files('available.c', 'verbs/names.c', 'verbs/opcodes.c')

if have_bpf
  core_deps += libbpf
  core_sources += files('loader.c', 'tracing.c', 'verbs/hooks.c', 'verbs/kprobes.c', 'verbs/tracer.c')
  core_sources += files('walk/kernel.c', 'walk/layout.c', 'walk/walk.c')
  core_sources += files('iommu/charges.c', 'iommu/domain.c', 'iommu/entry.c', 'iommu/frames.c', 'iommu/linear_map.c',
    'iommu/owner.c', 'iommu/ram.c', 'iommu/reach.c', 'iommu/table.c')

  # core_sources += bpf_skeleton.process('NAME.bpf.c'), then #include "NAME.bpf.skel.h".
  # The programs take no header from the kernel or libc, so they build alike for any target.
  bpf_skeleton = generator(find_program('make-skeleton'),
    output: '@BASENAME@.skel.h',
    depfile: '@BASENAME@.skel.d',
    arguments: [bpftool.full_path(), '@INPUT@', '@OUTPUT@', '@DEPFILE@', bpf_clang.full_path(),
      '-target', host_machine.endian() == 'little' ? 'bpfel' : 'bpfeb', '-mcpu=v3',
      '-O2', '-g', '-fno-stack-protector', '-Wall', get_option('werror') ? '-Werror' : '-Wno-error',
      '-fdebug-prefix-map=' + meson.project_build_root() + '=.',
      '-I' + meson.project_source_root() / 'src',
      '-idirafter', libbpf.get_variable(pkgconfig: 'includedir')])
  core_sources += bpf_skeleton.process('verbs/verbs.bpf.c', 'walk/peek.bpf.c')
endif
