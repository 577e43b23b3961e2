/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The questions that host_query() can put to the running machine. Each appends records to `out`
 * and returns 0 or a negative errno. They run in a child process that is abandoned if it blocks.
 * A field that the machine did not give is left out.
 */
#pragma once

#include "base/buffer.h"

/*
 * "system"
 *   system hostname= kernel= arch= page_size= root=0|1 complete=1
 *          container=0|1 (in one that may hide users)  lacks= (what a container was not given)
 * "system/mounted" is for a container that reads its host's files with --from. It has complete=0,
 * and gives -ENODATA outside a container.
 */
int query_system(const char *argument, struct buffer *out);

/*
 * "pci-name/VVVV:DDDD", from pci.ids
 *   name vendor= device=
 */
int query_pci_name(const char *argument, struct buffer *out);

/*
 * "rdma", or "rdma/DEVICE" for one, from RDMA netlink. It lists contexts, PDs and cm_ids; older
 * captures have all kinds. Objects that differ in nothing shown are folded into one line.
 *   rdma    netns=shared|exclusive
 *   device  name= index= protocol= firmware= node_guid=
 *   verbs   device= number=MAJOR:MINOR index=    in exclusive mode
 *   port    device= port= state=ACTIVE phys_state=LinkUp netdev=
 *   summary device= pd= cq= qp= cm_id= mr= ctx= srq=
 *   limit   device= kind= max=    from Linux 7.3 on
 *   object  device= kind=pd|cq|qp|cm_id|mr|ctx|srq count= pid=|module=
 *           type= (of a QP: GSI, RC...)  listen=any|address (of a cm_id)
 *           length= odp=explicit|implicit (of each region, in a sosreport)
 *   listed  device= kind=    the objects of that kind above are all that there are
 */
int query_rdma(const char *argument, struct buffer *out);

/* "rdma-counts": only the devices, summaries and limits of those. */
int query_rdma_counts(const char *argument, struct buffer *out);

/*
 * "rdma-owners": the contexts, PDs and regions of processes, folded by thread and context.
 *   object  device= kind= count= pid= (left out once the thread has ended) context=
 *           users= (of PDs: the objects made on them)
 *           bytes= on_demand_bytes= implicit= (of regions: lengths, and those that have none)
 *   listed  device= kind= cut_short=0|1
 * "rdma-owners/moved" is for the devices of other network namespaces, in exclusive mode. There
 * `device` is MAJOR:MINOR of the verbs file.
 */
int query_rdma_owners(const char *argument, struct buffer *out);

/* "rdma-queues": the same for CQs and QPs, if they are not too many. It takes "/moved" too, and
 * then fails as "rdma-qps" does.
 */
int query_rdma_queues(const char *argument, struct buffer *out);

/*
 * "context-files/MAJOR:MINOR,...": each descriptor that is open on one of those verbs devices.
 *   file    device=MAJOR:MINOR pid=
 *           context= inherited=0|1 (another process made it)    both from the kernel's memory
 */
int query_context_files(const char *argument, struct buffer *out);

/*
 * "pinned-pages/PCI_ADDRESS,...": the pages of processes in those I/O page tables, each once.
 *   table   pci= bytes= cut_short=0|1
 *   failed  pci= reason=      with no `pci` it is the only line, and is about all of them
 *   charged inode= (0 for no cgroup) cgroup= bytes= unmapped= (of those, in no process)
 *   share   pci= bytes=       what that table has of the cgroup above
 */
int query_pinned_pages(const char *argument, struct buffer *out);

/*
 * "rdma-qps/DEVICE": the same records for its QPs, if they are few. -EOPNOTSUPP on a kernel where
 * that is not safe, unless "/anyway" follows. -EBUSY while one of our own runs may be unbinding.
 */
int query_rdma_qps(const char *argument, struct buffer *out);

/*
 * "rdma-pools/DEVICE": its FRMR pools. -EINVAL from a kernel that has no such thing.
 *   pool    blocks= (entries in each key) vendor_key= spare= used=
 */
int query_rdma_pools(const char *argument, struct buffer *out);

/*
 * "uppers/NETDEV", from the kernel's memory. Nothing where that cannot be read through BPF.
 *   uppers  foreign= (the number of its upper devices in other namespaces)
 */
int query_uppers(const char *argument, struct buffer *out);

/*
 * "net", from rtnetlink. `namespace` is left out for the caller's own, of which alone addresses
 * and routes are listed.
 *   link    namespace= name= index= kind= up= carrier= master= lower= (indexes)
 *           lower_is_here=1 (the lower device is in the caller's namespace)  parent= (bus address)
 *           no_addresses=1 no_routes=1 (a capture lacks them for this link)
 *   address index= address=A.B.C.D/N automatic=1 (IPv6 link-local, and not set by hand)
 *   route   index= count= first=    the routes through one link, but for automatic ones
 *   walk    namespaces= unreadable=    missing if other namespaces were not looked for
 *   user    kind=xdp|xsk|tc|mirred|netconsole|packet index= (left out if it may be any link)
 *           protocol= pid= (of a packet socket)
 * "net/home" is quick: it has only the caller's own links, addresses and routes.
 */
int query_net(const char *argument, struct buffer *out);

/*
 * "holders/MAJOR:MINOR,...": the processes that have those character devices open, or, with a
 * last item "maps", mapped.
 *   holder  device=MAJOR:MINOR pid=
 *   scan    processes= unreadable=
 */
int query_holders(const char *argument, struct buffer *out);

/*
 * "mappings/PID": as many as count against vm.max_map_count.
 *   mappings count=
 */
int query_mappings(const char *argument, struct buffer *out);

/*
 * "no-cable/NETDEV", from ethtool netlink
 *   cable   absent=0|1
 */
int query_no_cable(const char *argument, struct buffer *out);

/*
 * "statistic/NETDEV/NAME", of those that `ethtool -S` lists. Nothing if there is no such one.
 *   statistic value=
 */
int query_statistic(const char *argument, struct buffer *out);

/*
 * "queues/NETDEV", from ethtool
 *   queues  channels= receiving= (of those, if not all)  rx= tx= (entries in a ring)
 */
int query_queues(const char *argument, struct buffer *out);

/*
 * "page-pools", from netdev netlink. -EOPNOTSUPP before Linux 6.8.
 *   pool    index= (of its netdev)  bytes=
 */
int query_page_pools(const char *argument, struct buffer *out);

/*
 * "iommu-tables/PCI_ADDRESS,...", from the kernel's memory. Each IOMMU group is read once.
 *   table   pci= bytes= pinned= cut_short=0|1
 *   failed  pci= reason=      with no `pci` it is the only line, and is about all of them
 *   node    number= bytes=    a share of the bytes in the table above
 *   shared  pci=              another device with a driver in the group above
 */
int query_iommu_tables(const char *argument, struct buffer *out);

/*
 * "devlink-params/PCI_ADDRESS", but for the permanent ones
 *   param   name= cmode=runtime|driverinit value=
 */
int query_devlink_params(const char *argument, struct buffer *out);

/*
 * "devlink-icm/PCI_ADDRESS", from mlx5's health reporter `vnic`. Nothing if that lacks the figure.
 *   icm     pages= (of 4 KiB) vf= (left out for the function itself)
 */
int query_devlink_icm(const char *argument, struct buffer *out);

/*
 * "capture" is answered by a sosreport alone, with what its saved output holds beyond the above.
 *   gap     source= reason=
 *   iommu   message=    a line of the kernel's log
 *   refusal function= command= status= syndrome= (both in hex) count=    by mlx5's firmware, in
 * that log switchdev function=
 */

/*
 * "btf-member/MODULE/STRUCT/MEMBER"
 *   member  present=0|1
 */
int query_btf_member(const char *argument, struct buffer *out);
