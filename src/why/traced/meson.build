core_sources += files('device.c', 'judge.c', 'memory.c', 'paths.c', 'tally.c')
core_sources += files(have_bpf ? 'traced.c' : 'without_bpf.c')
