core_deps += [dependency('zlib', static: portable), dependency('libzstd', static: portable)]
core_sources += files(
  'allocinfo.c',
  'open.c',
  'page_owner.c',
  'parser.c',
  'read.c',
  'show_stacks.c',
  'stream.c',
  'vmallocinfo.c',
  '../collect/estimate.c',
  '../collect/tables.c',
  '../model/growth.c',
  '../model/owners.c',
  '../render/owners.c',
  '../render/pages.c',
  '../render/watch.c',
)

core_sources += files('../host/tables/query.c')

if have_bpf
  core_sources += bpf_skeleton.process('../host/tables/peek.bpf.c')
  core_sources += files(
    '../host/tables/bnxt.c',
    '../host/tables/irdma.c',
    '../host/tables/kernel.c',
    '../host/tables/layout.c',
    '../host/tables/mlx4.c',
    '../host/tables/mlx5.c',
    '../host/tables/walk.c',
    '../host/tables/walker.c',
  )
endif
