if verbs.found()
  executable('hold-verbs', 'hold-verbs.c', dependencies: verbs)
endif
