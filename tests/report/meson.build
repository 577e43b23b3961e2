unit_tests += {'verdicts': files('test_verdicts.c')}
unit_tests += {'processes': files('test_processes.c')}
