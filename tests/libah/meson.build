fuzzers += {'ah-settings': files('fuzz-settings.c')}

if not verbs.found()
  subdir_done()
endif

scarce = declare_dependency(sources: 'scarce.c',
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc')
on_stub = {'include_directories': includes, 'dependencies': [ah_deps, ah_stub, scarce, cmocka]}

test('ah-cache', executable('test-ah-cache', 'cache.c', ah_cache_sources, kwargs: on_stub))
test('ah-library', executable('test-ah-library', 'library.c', ah_library_sources,
  ah_cache_sources, kwargs: on_stub))

# With the preload object's code inside, where sanitizers and failing allocations reach it.
whole = ['scenarios.c', ah_preload_sources, ah_cache_sources]
executable('scenarios-checked', whole, kwargs: on_stub)
thread_sanitizer = unsanitized + ['-fsanitize=thread']
if cc.has_multi_link_arguments(thread_sanitizer)
  executable('scenarios-tsan', whole, c_args: thread_sanitizer, link_args: thread_sanitizer,
    kwargs: on_stub)
endif

# Other people's programs.
plain = {'c_args': unsanitized, 'link_args': unsanitized}
executable('scenarios', 'scenarios.c', kwargs: on_stub + plain)
executable('hold', 'hold.c', dependencies: verbs, kwargs: plain)
foreach name : ['load-locally', 'private-handle']
  executable(name, name + '.c', dependencies: ah_deps, kwargs: plain)
endforeach
foreach name : ['hold', 'datagrams']
  shared_module(name + '-module', name + '.c', name_prefix: '', dependencies: verbs, kwargs: plain)
endforeach
executable('example', '../../examples/ah-cache.c', dependencies: [ah_public, verbs], kwargs: plain)
