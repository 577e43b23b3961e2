core_sources += files('function.c', 'machine.c', 'memory.c', 'use.c')
