unit_tests += {'stats': files('stats.c'), 'fairness': files('fairness.c')}
fuzzers += {'bench': files('fuzz.c')}

executable('btf-member', 'btf_member.c', dependencies: core)

# They are preloaded into mpirun and the shell too, which carry no sanitizer.
foreach name : verbs.found() ? ['fake_verbs', 'faults'] : []
  shared_module(name, name + '.c', name_prefix: '', override_options: 'b_sanitize=none',
    dependencies: [verbs.partial_dependency(compile_args: true), cc.find_library('dl', required: false)])
endforeach
