core_sources += files(
  'cause.c',
  'command.c',
  'headroom.c',
  'log.c',
  'memlock_origin.c',
  'message.c',
  'message_errno.c',
  'print.c',
  'print_json.c',
  'sentence.c',
)

subdir('traced')
