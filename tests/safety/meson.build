executable('sweep', 'sweep.c', dependencies: core)

# For the lab's guests.
if host_machine.cpu_family() == 'x86_64' and verbs.found()
  executable('fail-call', 'fail-call.c')
  executable('use-nic', 'use-nic.c', dependencies: [verbs, dependency('threads')])
endif
