unit_tests += {'verdicts': files('test_verdicts.c')}
