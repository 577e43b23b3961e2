core_sources += files('without_bpf.c')
