/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * mlx5's firmware commands. cmd_exec() queues each as work; a function's one worker takes a slot
 * and rings the doorbell in cmd_work_handler(). All until that returns is waiting, and the rest is
 * service. No type of the driver is needed: its device starts with a `struct device *`.
 */
#pragma once

#include "bpf/verbs/threads.bpf.h"

#include <bpf/bpf_endian.h>

enum {
	MOST_QUEUED = 8192,
	MOST_FIRMWARE_ROWS = 8192,
};

const volatile bool profiles;

/* Of a thread that is in cmd_exec(), or of a worker. */
struct command {
	struct firmware_key key;
	__u64 start_ns; /* 0 between commands */
	__u64 outbox, work;
	__u64 handled_work;
};

struct queued {
	__u64 worker, posted_ns;
};

struct outbox {
	__u8 status, reserved[3];
	__be32 syndrome;
};

DEFINE_TASK_STORAGE(commands, struct command);
DEFINE_MAP(queue, HASH, __u64, struct queued, MOST_QUEUED);
DEFINE_MAP(firmware, HASH, struct firmware_key, struct firmware_sums, MOST_FIRMWARE_ROWS);

static __always_inline struct command *command_of_task(__u64 flags)
{
	return bpf_task_storage_get(&commands, bpf_get_current_task_btf(), NULL, flags);
}

static __always_inline struct firmware_sums *sums_of_command(const struct firmware_key *key)
{
	const struct firmware_sums none = { 0 };

	return find_or_add(&firmware, key, &none);
}

/* cmd_exec(device, inbox, size, outbox, size, callback, ...) */
SEC("kprobe")
int command_in(struct pt_regs *registers)
{
	struct firmware_key key = { 0 };
	struct command *command;
	struct device *device;
	__u8 opcode[2];

	if (!counting || (!profiles && !calling_thread()))
		return 0;
	bpf_probe_read_kernel(&device, sizeof(device), (void *)ARGUMENT_1(registers));
	bpf_probe_read_kernel_str(key.function, sizeof(key.function),
				  BPF_CORE_READ(device, kobj.name));
	bpf_probe_read_kernel(opcode, sizeof(opcode), (void *)ARGUMENT_2(registers));
	key.opcode = opcode[0] << 8 | opcode[1];
	if (ARGUMENT_6(registers)) {
		struct firmware_sums *sums = profiles ? sums_of_command(&key) : NULL;

		if (sums)
			__sync_fetch_and_add(&sums->untimed, 1);
		return 0;
	}
	command = command_of_task(BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!command)
		return lose_event();
	command->key = key;
	command->outbox = ARGUMENT_4(registers);
	command->work = 0;
	command->start_ns = bpf_ktime_get_ns();
	return 0;
}

/* Interrupts queue work too, in whatever task they meet. */
static __always_inline bool is_command_queue(struct pool_workqueue *pool)
{
	static const char prefix[] = "mlx5_cmd";
	struct workqueue_struct *workqueue = BPF_CORE_READ(pool, wq);
	char name[sizeof(prefix) - 1];

	bpf_probe_read_kernel(name, sizeof(name), workqueue->name);
	for (unsigned int i = 0; i < sizeof(name); i++)
		if (name[i] != prefix[i])
			return false;
	return true;
}

SEC("raw_tp/workqueue_queue_work")
int BPF_PROG(work_queued, int cpu, struct pool_workqueue *pool, __u64 work)
{
	struct command *command = command_of_task(0);
	const struct queued fresh = { 0 };

	if (!command || !command->start_ns || command->work || !is_command_queue(pool))
		return 0;
	command->work = work;
	return bpf_map_update_elem(&queue, &work, &fresh, BPF_ANY) ? lose_event() : 0;
}

/* cmd_work_handler(work) */
SEC("kprobe")
int handler_in(struct pt_regs *registers)
{
	__u64 work = ARGUMENT_1(registers);
	struct queued *queued = bpf_map_lookup_elem(&queue, &work);
	struct command *worker;

	if (!queued)
		return 0;
	/* This stands if the caller has its answer before the handler returns. */
	queued->posted_ns = bpf_ktime_get_ns();
	queued->worker = bpf_get_current_pid_tgid();
	worker = command_of_task(BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!worker)
		return lose_event();
	worker->handled_work = work;
	return 0;
}

SEC("kretprobe")
int handler_out(struct pt_regs *registers)
{
	struct command *worker = command_of_task(0);
	struct queued *queued = worker ? bpf_map_lookup_elem(&queue, &worker->handled_work) : NULL;

	/* If the caller is gone, the address may be another command's already. */
	if (queued && queued->worker == bpf_get_current_pid_tgid())
		queued->posted_ns = bpf_ktime_get_ns();
	if (worker)
		worker->handled_work = 0;
	return 0;
}

static __always_inline int count_command(const struct command *command, bool failed)
{
	struct queued *queued = bpf_map_lookup_elem(&queue, &command->work);
	struct firmware_sums *sums = sums_of_command(&command->key);
	/* MANAGE_PAGES passes the queue by. One that times out in it is never posted. */
	__u64 posted_ns = queued ? queued->posted_ns : command->start_ns;
	__u64 end_ns = bpf_ktime_get_ns();

	if (queued)
		bpf_map_delete_elem(&queue, &command->work);
	if (!sums)
		return lose_event();
	posted_ns = posted_ns ?: end_ns;
	__sync_fetch_and_add(&sums->calls, 1);
	__sync_fetch_and_add(&sums->errors, failed);
	__sync_fetch_and_add(&sums->wait_ns, posted_ns - command->start_ns);
	__sync_fetch_and_add(&sums->service_ns, end_ns - posted_ns);
	if (end_ns - command->start_ns > sums->max_ns)
		sums->max_ns = end_ns - command->start_ns;
	return 0;
}

SEC("kretprobe")
int command_out(struct pt_regs *registers)
{
	struct command *command = command_of_task(0);
	__u32 error = error_of((int)RETURNED(registers));
	struct outbox outbox = { 0 };
	struct thread *thread;

	if (!command || !command->start_ns)
		return 0;
	if (!error)
		bpf_probe_read_kernel(&outbox, sizeof(outbox), (void *)command->outbox);
	if (profiles && counting)
		count_command(command, error || outbox.status);
	command->start_ns = 0;
	thread = error || outbox.status ? calling_thread() : NULL;
	/* Later commands only clear up after the first refusal. */
	if (!thread || thread->evidence.seen & SEEN_FIRMWARE)
		return 0;
	thread->evidence.firmware.opcode = command->key.opcode;
	thread->evidence.firmware.status = outbox.status;
	thread->evidence.firmware.syndrome = bpf_ntohl(outbox.syndrome);
	thread->evidence.firmware.error = error;
	thread->evidence.seen |= SEEN_FIRMWARE;
	return 0;
}
