core_sources += files(
  'alloc_command.c',
  'alloc_frames.c',
  'command.c',
  'comparison.c',
  'devices.c',
  'dma_command.c',
  'dma_diff.c',
  'dma_trace.c',
  'loop.c',
  'print_alloc.c',
  'print_dma.c',
  'print_dma_comparison.c',
  'print_dma_json.c',
  'print_histogram.c',
  'print_verbs.c',
  'print_verbs_comparison.c',
  'print_verbs_json.c',
  'saved.c',
  'symbols.c',
  'verbs_comparison.c',
  'verbs_diff.c',
  'verbs_trace.c',
)

if have_bpf
  core_sources += files('alloc.c', 'dma.c', 'verbs_command.c')
  core_sources += bpf_skeleton.process('alloc.bpf.c', 'dma.bpf.c')
endif
