core_sources += files(
  '../host/locate.c',
  '../model/dma_trace.c',
  '../render/alloc_trace.c',
  '../render/dma_comparison.c',
  '../render/dma_trace.c',
  '../render/dma_trace_json.c',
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
