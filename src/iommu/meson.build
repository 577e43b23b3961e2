core_sources += files(
  'acs.c',
  'decode.c',
  'listing.c',
  'log.c',
  'registers.c',
)
