pages = ['rdmacost.1', 'rdmacost-ids.7']
foreach name : commands
  pages += 'rdmacost-@0@.1'.format(name)
endforeach

foreach page : scdoc.found() ? pages : []
  custom_target(page, input: page + '.scd', output: page, command: scdoc_command,
    capture: true, install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[1])
endforeach
