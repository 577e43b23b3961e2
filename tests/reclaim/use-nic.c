// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* use-nic WAY ARGUMENT: an ordinary user of a NIC. It prints "ready", and then sleeps. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/if_xdp.h>
#include <net/if.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : err(1, "%s", #condition))

static _Noreturn void *ready(void *unused)
{
	puts("ready");
	fflush(stdout);
	for (;;)
		pause();
}

static int open_file(const char *path)
{
	int fd = open(path, O_RDONLY);

	MUST(fd >= 0);
	return fd;
}

static void hold(const char *path)
{
	open_file(path);
}

static void *outlive(void *leader)
{
	pthread_join(*(pthread_t *)leader, NULL);
	return ready(NULL);
}

static void hold_without_leader(const char *path)
{
	static pthread_t leader, thread;

	open_file(path);
	leader = pthread_self();
	MUST(!pthread_create(&thread, NULL, outlive, &leader));
	pthread_exit(NULL);
}

static void *open_privately(void *path)
{
	MUST(!unshare(CLONE_FILES));
	open_file(path);
	return ready(NULL);
}

static void hold_in_thread(const char *path)
{
	pthread_t thread;

	MUST(!pthread_create(&thread, NULL, open_privately, (void *)path));
	pthread_join(thread, NULL);
}

static void hold_in_flight(const char *path)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &control, .msg_controllen = sizeof(control) };
	int fd = open_file(path), ends[2];

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	MUST(!socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) && !sendmsg(ends[0], &message, 0));
	close(fd);
}

static void hold_by_socket(const char *namespace)
{
	int home = open_file("/proc/self/ns/net"), other = open_file(namespace);

	MUST(!setns(other, CLONE_NEWNET) && socket(AF_INET, SOCK_DGRAM, 0) >= 0 &&
	     !setns(home, CLONE_NEWNET));
	close(other);
}

static void bind_packet_socket(const char *netdev, uint16_t protocol)
{
	struct sockaddr_ll address = { AF_PACKET, htons(protocol), (int)if_nametoindex(netdev) };

	MUST(!bind(socket(AF_PACKET, SOCK_RAW, 0), (struct sockaddr *)&address, sizeof(address)));
}

static void capture(const char *netdev)
{
	bind_packet_socket(netdev, ETH_P_ALL);
}

static void listen_for_lldp(const char *netdev)
{
	bind_packet_socket(netdev, ETH_P_LLDP);
}

static void bind_xdp_socket(const char *netdev)
{
	struct sockaddr_xdp address = { AF_XDP, XDP_COPY, if_nametoindex(netdev) };
	struct xdp_umem_reg memory = { .len = 1 << 18, .chunk_size = 4096 };
	int fd = socket(AF_XDP, SOCK_RAW, 0), entries = 64;

	memory.addr = (uintptr_t)mmap(NULL, memory.len, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	/* Without the struct's padding, which newer kernels read as a field. */
	MUST(!setsockopt(fd, SOL_XDP, XDP_UMEM_REG, &memory, offsetof(struct xdp_umem_reg, flags)));
	MUST(!setsockopt(fd, SOL_XDP, XDP_UMEM_FILL_RING, &entries, sizeof(entries)));
	MUST(!setsockopt(fd, SOL_XDP, XDP_UMEM_COMPLETION_RING, &entries, sizeof(entries)));
	MUST(!setsockopt(fd, SOL_XDP, XDP_RX_RING, &entries, sizeof(entries)));
	MUST(!bind(fd, (struct sockaddr *)&address, sizeof(address)));
}

static void attach_program(const char *netdev, uint32_t type, uint32_t hook, int verdict)
{
	struct bpf_insn program[] = { { BPF_ALU64 | BPF_MOV, .imm = verdict },
				      { BPF_JMP | BPF_EXIT } };
	static union bpf_attr load, link;

	load.prog_type = type;
	load.insn_cnt = 2;
	load.insns = (uintptr_t)program;
	load.license = (uintptr_t) "GPL";
	link.link_create.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	link.link_create.target_ifindex = if_nametoindex(netdev);
	link.link_create.attach_type = hook;
	MUST(syscall(SYS_bpf, BPF_LINK_CREATE, &link, sizeof(link)) >= 0);
}

static void attach_xdp(const char *netdev)
{
	attach_program(netdev, BPF_PROG_TYPE_XDP, BPF_XDP, XDP_PASS);
}

static void attach_tcx(const char *netdev)
{
	attach_program(netdev, BPF_PROG_TYPE_SCHED_CLS, 46 /* BPF_TCX_INGRESS */, 0);
}

static struct ibv_context *open_device(const char *name)
{
	for (struct ibv_device **device = ibv_get_device_list(NULL); device && *device; device++)
		if (!strcmp(ibv_get_device_name(*device), name))
			return ibv_open_device(*device);
	return NULL;
}

static void open_context(const char *name)
{
	MUST(open_device(name));
}

/* QPs that take turns on two SRQs make each SRQ's entry too long for any netlink message. */
static void fill_srqs(const char *name)
{
	struct ibv_context *context = open_device(name);
	struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;
	struct ibv_cq *cq = pd ? ibv_create_cq(context, 1, NULL, NULL, 0) : NULL;
	struct ibv_srq_init_attr shared = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct ibv_srq *srqs[2];

	MUST(cq && (srqs[0] = ibv_create_srq(pd, &shared)) &&
	     (srqs[1] = ibv_create_srq(pd, &shared)));
	for (int i = 0; i < 6000; i++)
		MUST(ibv_create_qp(pd, &(struct ibv_qp_init_attr){ .send_cq = cq,
								   .recv_cq = cq,
								   .srq = srqs[i % 2],
								   .cap.max_send_wr = 1,
								   .qp_type = IBV_QPT_UD }));
}

static void hold_descriptors(const char *count)
{
	MUST(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1 << 20, 1 << 20 }));
	for (unsigned long left = strtoul(count, NULL, 10), fd = open_file("/dev/null"); left;
	     left--)
		MUST(dup((int)fd) >= 0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*start)(const char *argument);
	} ways[] = {
		{ "open", hold },
		{ "leader-exits", hold_without_leader },
		{ "thread-table", hold_in_thread },
		{ "in-flight", hold_in_flight },
		{ "socket", hold_by_socket },
		{ "capture", capture },
		{ "lldp", listen_for_lldp },
		{ "xsk", bind_xdp_socket },
		{ "xdp", attach_xdp },
		{ "tcx", attach_tcx },
		{ "context", open_context },
		{ "srqs", fill_srqs },
		{ "descriptors", hold_descriptors },
	};

	for (size_t i = 0; argc == 3 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (strcmp(argv[1], ways[i].name) != 0)
			continue;
		ways[i].start(argv[2]);
		ready(NULL);
	}
	errx(2, "usage: use-nic WAY ARGUMENT");
}
