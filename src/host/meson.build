core_deps += [
  dependency('libmnl'),
  # For its headers alone: it is loaded when an archive is met.
  dependency('libarchive').partial_dependency(compile_args: true, includes: true),
  cc.find_library('dl', required: false),
]

examples = configuration_data()
foreach name : ['spark', 'edge-box']
  text = fs.read('../../examples' / name + '.snapshot')
  examples.set(name.underscorify().to_upper() + '_SNAPSHOT',
    '"' + text.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n') + '"')
endforeach
configure_file(output: 'examples.h', configuration: examples)

core_sources += files(
  'archive.c',
  'btf.c',
  'capture.c',
  'deadline.c',
  'examples.c',
  'files.c',
  'host.c',
  'live.c',
  'locate.c',
  'masks.c',
  'query/devlink.c',
  'query/ethtool.c',
  'query/holders.c',
  'query/link_users.c',
  'query/namespaces.c',
  'query/net.c',
  'query/netlink.c',
  'query/pci_name.c',
  'query/processes.c',
  'query/qp_dump.c',
  'query/rdma.c',
  'query/routes.c',
  'query/system.c',
  'recording.c',
  'redact.c',
  'redact_files.c',
  'redact_records.c',
  'snapshot.c',
  'sosreport.c',
  'sosreport_net.c',
  'sosreport_pci.c',
  'sosreport_rdma.c',
  'tree.c',
  'tree_directory.c',
  'tree_memory.c',
)

subdir('tables')
