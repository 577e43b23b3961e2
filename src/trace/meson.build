core_sources += files(
  'alloc_frames.c',
  'devices.c',
  'saved.c',
  'session.c',
  'symbols.c',
)

if have_bpf
  core_sources += files('alloc.c', 'dma.c', 'kernel.c')
  core_sources += bpf_skeleton.process('alloc.bpf.c', 'dma.bpf.c')
endif
