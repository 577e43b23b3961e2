samples = configuration_data()
samples.set_quoted('RECLAIM_SAMPLES', meson.current_source_dir() / 'samples')
configure_file(output: 'samples.h', configuration: samples)

unit_tests += {'reclaim': files('stored.c')}
fuzzers += {'stored': files('fuzz_stored.c')}

# rdmacost's own objects, with a kill point after each call that changes the machine.
wrapped = []
foreach name : ['file_replace', 'store_remove_file', 'sysfs_write', 'link_set_up', 'link_set_mtu']
  wrapped += '-Wl,--wrap=' + name
endforeach
executable('rdmacost-killable', 'kill_points.c', dependencies: core, link_args: wrapped,
  objects: rdmacost.extract_all_objects(recursive: false))

executable('sweep', 'sweep.c', dependencies: core)

# For the lab's guests.
if host_machine.cpu_family() == 'x86_64' and verbs.found()
  executable('fail-call', 'fail-call.c')
  executable('use-nic', 'use-nic.c', dependencies: [verbs, dependency('threads')])
endif
