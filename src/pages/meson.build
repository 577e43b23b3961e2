core_sources += files(
  '../model/owners.c',
  '../render/owners.c',
)
