core_sources += files(
  'cause.c',
  'memlock_origin.c',
)

subdir('traced')
