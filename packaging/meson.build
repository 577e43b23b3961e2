data_dir = get_option('datadir') / 'rdmacost'
# Never lib64 or a multiarch folder: systemd looks in lib alone.
unit_dir = 'lib' / 'systemd' / 'system'

program = get_option('prefix') / get_option('bindir') / 'rdmacost'
paths = {
  'SYSTEMD_PROGRAM': '"' + '%%'.join(program.split('%')) + '"',
  'SHELL_PROGRAM': '\'' + '\'\\\'\''.join(program.split('\'')) + '\'',
}

configure_file(input: 'systemd/rdmacost-metrics.service.in', output: '@BASENAME@',
  configuration: paths, install_dir: unit_dir)
install_data('systemd/rdmacost-metrics.timer', install_dir: unit_dir)
configure_file(input: 'slurm-epilog.in', output: '@BASENAME@', configuration: paths,
  install_dir: data_dir, install_mode: 'rwxr-xr-x')
install_data('kubernetes/daemonset.yaml', install_dir: data_dir)
install_data('prometheus/alerts.yml', 'prometheus/dashboard.json', install_dir: data_dir)

install_data('completion/rdmacost.bash', rename: 'rdmacost',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_data('completion/_rdmacost', install_dir: get_option('datadir') / 'zsh' / 'site-functions')

foreach folder : ['docs', 'schemas']
  install_subdir('..' / folder, install_dir: get_option('datadir') / 'doc' / 'rdmacost')
endforeach
