unit_tests += {'growth': files('growth.c')}
