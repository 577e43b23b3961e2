core_deps += dependency('libmnl')

examples = configuration_data()
foreach name : ['spark', 'edge-box']
  text = run_command('cat', files('../../examples' / name + '.snapshot'), check: true).stdout()
  foreach escape : [['\\', '\\\\'], ['"', '\\"'], ['\n', '\\n']]
    text = escape[1].join(text.split(escape[0]))
  endforeach
  examples.set(name.underscorify().to_upper() + '_SNAPSHOT', '"' + text + '"')
endforeach
configure_file(output: 'examples.h', configuration: examples)

core_sources += files(
  'capture/archive.c',
  'capture/capture.c',
  'capture/examples.c',
  'capture/paste.c',
  'capture/recording.c',
  'capture/snapshot.c',
  'capture/tree.c',
  'capture/tree_directory.c',
  'capture/tree_memory.c',
  'deadline.c',
  'files.c',
  'host.c',
  'live.c',
  'locate.c',
  'mounts.c',
  'query/btf.c',
  'query/container.c',
  'query/context_files.c',
  'query/devlink.c',
  'query/ethtool.c',
  'query/holders.c',
  'query/iommu_tables.c',
  'query/link_users.c',
  'query/mappings.c',
  'query/namespaces.c',
  'query/net.c',
  'query/netlink.c',
  'query/nldev.c',
  'query/page_pools.c',
  'query/pci_name.c',
  'query/pinned_pages.c',
  'query/processes.c',
  'query/qp_dump.c',
  'query/rdma.c',
  'query/rdma_owners.c',
  'query/routes.c',
  'query/system.c',
  'query/uppers.c',
  'redact/files.c',
  'redact/masks.c',
  'redact/records.c',
  'redact/redact.c',
  'sosreport/ethtool.c',
  'sosreport/holders.c',
  'sosreport/lspci.c',
  'sosreport/net.c',
  'sosreport/rdma.c',
  'sosreport/sosreport.c',
  'sosreport/system.c',
  'sosreport/udev.c',
)
