core_sources += files('query.c', 'uppers.c')

if have_bpf
  core_sources += bpf_skeleton.process('peek.bpf.c')
  core_sources += files(
    'bnxt.c',
    'irdma.c',
    'kernel.c',
    'layout.c',
    'mlx4.c',
    'mlx5.c',
    'walk.c',
    'walker.c',
  )
endif
