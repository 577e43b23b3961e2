core_sources += files('../render/prometheus.c')
