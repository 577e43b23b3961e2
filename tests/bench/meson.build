unit_tests += {'stats': files('stats.c')}
