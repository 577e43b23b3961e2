unit_tests += {'snapshot': files('snapshot.c')}

foreach name : ['archive', 'records', 'snapshot', 'sosreport']
  fuzzers += {name: files('fuzz_@0@.c'.format(name))}
endforeach
