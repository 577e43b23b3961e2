// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/message.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "why/cause.h"
#include "why/message_errno.h"
#include "why/sentence.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define IDENTIFIER LOWER UPPER DIGITS "_"

#define COPY(array, text) snprintf(array, sizeof(array), "%s", text)

enum {
	REACH = 4, /* of an action, in words: "allocate the send buffer MR" */
};

/* Where the line says that something failed, or -1. perror() says it by the errno alone. */
static int find_failure(const struct sentence *words, const char *errno_start)
{
	int at = find_sign(words,
			   "fail|fails|failed|failure|cannot|can t|cant|can not|couldn t|couldnt|"
			   "could not|unable|out of|too small|too low|refused|exceeded|exceeds|"
			   "returned null|timeout will cause");

	for (int i = 0; at < 0 && errno_start && i < words->count; i++)
		if (words->items[i].start == errno_start)
			at = i;
	return at < 0 ? find_sign(words, "error|err|errno|fatal") : at;
}

#define MAKE "create|creating|creation|alloc|allocate|allocating|allocation"
#define REGISTER "reg|regattr|regv|register|registering|registration"

/* Of two that are as near to the failure, the earlier row wins. */
static const struct shape {
	const char *verb, *actions, *objects; /* without objects, the action is enough */
} shapes[] = {
	{ "reg_dmabuf_mr", REGISTER, "dmabuf|dma buf" },
	{ "devx_umem_reg", REGISTER, "umem" },
	{ "reg_mr", REGISTER "|" MAKE, "mr|mrs|mkey|memory region|memory key" },
	{ "reg_mr", REGISTER, "memory|mem|buffer|buffers|address 0x|region" },
	{ "reg_mr", "umem get|pin memory region|ucp mem map|mr size" },
	{ "create_cq", MAKE, "cq|cqs|completion queue" },
	{ "create_srq", MAKE, "srq|shared receive queue" },
	{ "create_qp", MAKE, "qp|qps|queue pair|dci|dct" },
	{ "modify_qp", "modify|modifying|transition|move|change|set|connect", "qp|queue pair" },
	{ "modify_qp", "rst2 init|init2 rtr|rtr2 rts", "qp" },
	{ "alloc_pd", MAKE, "pd|protection domain" },
	{ "create_ah", MAKE, "ah|address handle" },
	{ "alloc_uar", MAKE, "uar" },
	{ "query_gid", "query|get|read|find", "gid" },
	{ "query_gid", "gid", "not available|not found|is empty" },
	{ "get_context", "open|opening", "ib device|rdma device|verbs device|hca" },
	{ "get_context", "get context for the device" },
	{ "modify_qp", "devx qp modify" },
	{ "rdma_connect", "cm event rejected|cm event unreachable|cm event connect error" },
	{ "reg_mr", "rdma reg msgs|rdma reg read|rdma reg write" },
	{ "rdma_resolve_addr", "cm event addr error" },
	{ "rdma_resolve_route", "cm event route error" },
};

static bool is_object(const struct sentence *words, int at, const char *objects)
{
	/* "address 0x7f00" is a buffer, and the errnos' texts speak of memory too. */
	if (streq(word_at(words, at), "address") && starts_with(word_at(words, at + 1), "0x"))
		return strstr(objects, "address 0x");
	if (streq(word_at(words, at), "memory") && !streq(word_at(words, at + 1), "region") &&
	    streq_any(word_at(words, at - 1), "of", "allocate"))
		return false;
	return phrase_at(words, at, objects);
}

/* The number of words between an action and its object, or -1. The object may come just before. */
static int find_object(const struct sentence *words, int action, const char *objects)
{
	for (int gap = 0; gap < REACH; gap++)
		if (is_object(words, action + 1 + gap, objects) ||
		    (gap < 2 && phrase_at(words, action - 1 - gap, objects) == gap + 1))
			return gap;
	return -1;
}

/* A line may also name the function that logs it, so the phrase nearest to the failure counts. */
static const char *verb_by_shape(const struct sentence *words, int failure)
{
	const char *verb = NULL;
	int best = 0;

	for (const struct shape *shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++) {
		for (int at = 0; at < words->count; at++) {
			int gap, cost;

			if (!phrase_at(words, at, shape->actions))
				continue;
			gap = shape->objects ? find_object(words, at, shape->objects) : 0;
			cost = abs(at - failure) + gap;
			if (gap >= 0 && (!verb || cost < best)) {
				verb = shape->verb;
				best = cost;
			}
		}
	}
	/* It modifies any object, so a line that names one says more. */
	return verb ?: sentence_has(words, "devx obj modify") ? "devx_obj_modify" : NULL;
}

static void copy_span(char *to, size_t size, const char *from, size_t length)
{
	snprintf(to, size, "%.*s", (int)length, from);
}

/* One verb has several entry points. */
static void fold_verb(char *verb, size_t size)
{
	static const char *const suffixes[] = { "_iova2", "_iova", "_ex", "_v2" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (ends_with(verb, suffixes[i]))
			verb[strlen(verb) - strlen(suffixes[i])] = '\0';
	if (streq(verb, "open_device"))
		snprintf(verb, size, "get_context");
	else if (streq(verb, "devx_alloc_uar"))
		snprintf(verb, size, "alloc_uar");
}

/* Whether a verb's name starts at that word, with its library's prefix. */
static bool is_verb_at(const struct sentence *words, int at)
{
	static const char verbs[] =
		"reg|rereg|dereg|create|destroy|alloc|dealloc|modify|query|open|resize|attach|post|poll|"
		"devx umem|devx alloc|devx create|devx obj create";
	static const char cm_calls[] = "resolve addr|resolve route|connect|accept|bind addr|listen|"
				       "create id|create ep|join multicast";
	const char *library = word_at(words, at), *name;

	if (at + 1 >= words->count)
		return false;
	name = words->items[at + 1].start;
	if (name[-1] != '_' || !islower((unsigned char)*name))
		return false;
	if (streq(library, "rdma"))
		return phrase_at(words, at + 1, cm_calls);
	return streq_any(library, "ibv", "mlx5dv", "efadv") && phrase_at(words, at + 1, verbs);
}

/* The function of libibverbs or librdmacm that is named nearest to the failure. */
static bool verb_by_name(const struct sentence *words, int failure, struct message *message)
{
	int best = -1;

	for (int at = 0; at < words->count; at++) {
		const char *name;

		if (!is_verb_at(words, at) || (best >= 0 && abs(at - failure) >= best))
			continue;
		name = words->items[streq(word_at(words, at), "rdma") ? at : at + 1].start;
		/* rdma_connect.c is a file. */
		if (starts_with(name + strspn(name, IDENTIFIER), ".c"))
			continue;
		best = abs(at - failure);
		copy_span(message->verb, sizeof(message->verb), name, strspn(name, IDENTIFIER));
	}
	fold_verb(message->verb, sizeof(message->verb));
	return best >= 0;
}

/* mlx5_0, rocep1s0f0, or whatever follows the kernel's "infiniband". Else a PCI address. */
static void find_device(const char *line, struct message *message)
{
	static const char *const families[] = {
		"mlx5_bond_", "mlx5_ib", "mlx5_", "mlx4_",  "rxe_",   "rxe",   "siw",
		"irdma",      "bnxt_re", "efa_",  "erdma_", "ionic_", "hns_",  "hfi1_",
		"qedr",	      "cxgb4_",	 "mana_", "rocep",  "ibp",    "rdmap", "iwp",
	};
	const char *previous = NULL;

	for (const char *at = line; *(at += strcspn(at, IDENTIFIER));) {
		size_t length = strspn(at, IDENTIFIER);
		bool is_device =
			previous && starts_with(previous, "infiniband ") && at[length] == ':';
		char address[sizeof("0000:00:00.0")];

		for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
			const char *number = after_text(at, families[i]);

			is_device |= number && isdigit((unsigned char)*number);
		}
		if (is_device) {
			copy_span(message->device, sizeof(message->device), at, length);
			return;
		}
		copy_span(address, sizeof(address), at, sizeof(address) - 1);
		if (is_pci_address(address))
			COPY(message->device, address);
		previous = at;
		at += length;
	}
}

/* The kernel's "(pid 42)", or the HOST:PID:THREAD of NCCL, UCX and libfabric. */
static uint64_t find_pid(const char *line)
{
	const char *pid = after_text(strstr(line, "(pid "), "(pid ");

	for (const char *at = line; !pid && *(at += strspn(at, " ["));) {
		size_t length = strcspn(at, " "), host = strspn(at, IDENTIFIER "-.");
		const char *number = at + host + 1, *rest;

		if (isalpha((unsigned char)*at) && at[host] == ':' && !memchr(at, '.', host)) {
			rest = number + strspn(number, DIGITS);
			if (rest > number && *rest == ':' && isdigit((unsigned char)rest[1]))
				pid = number;
		}
		at += length;
	}
	return pid && strspn(pid, DIGITS) < 8 && isdigit((unsigned char)*pid) ?
		       strtoul(pid, NULL, 10) :
		       0;
}

/* CREATE_MKEY(0x200) op_mod(0x0) failed, status no resources(0xf), syndrome (0x2aac7c) */
static bool take_refusal(const char *line, struct message *message)
{
	static const struct {
		const char *command, *verb;
	} verbs[] = {
		{ "CREATE_MKEY", "reg_mr" },	  { "CREATE_CQ", "create_cq" },
		{ "CREATE_QP", "create_qp" },	  { "CREATE_DCT", "create_qp" },
		{ "CREATE_SRQ", "create_srq" },	  { "CREATE_RMP", "create_srq" },
		{ "ALLOC_PD", "alloc_pd" },	  { "ALLOC_UAR", "alloc_uar" },
		{ "CREATE_UCTX", "get_context" }, { "CREATE_UMEM", "devx_umem_reg" },
		{ "RST2INIT_QP", "modify_qp" },	  { "INIT2RTR_QP", "modify_qp" },
		{ "RTR2RTS_QP", "modify_qp" },
	};
	const char *mode = strstr(line, ") op_mod("), *command = mode;
	char status[9], syndrome[9];

	if (!mode ||
	    sscanf(mode,
		   ") op_mod(%*[^)]) failed, status %*[^(](0x%8[0-9a-f]), syndrome (0x%8[0-9a-f]",
		   status, syndrome) != 2)
		return false;
	while (command > line && command[-1] != ' ')
		command--;
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (starts_with(after_text(command, verbs[i].command), "("))
			COPY(message->verb, verbs[i].verb);
	/* The driver's own queries are refused on healthy hosts too. */
	if (*message->verb || starts_with(command, "CREATE_") || starts_with(command, "ALLOC_"))
		copy_span(message->command, sizeof(message->command), command,
			  strspn(command, IDENTIFIER));
	message->status = (unsigned int)strtoul(status, NULL, 16);
	message->syndrome = (unsigned int)strtoul(syndrome, NULL, 16);
	return true;
}

static enum cause find_hint(const struct sentence *words)
{
	if (sentence_has(words, "memlock|ulimit l|locked memory|mlock"))
		return CAUSE_MEMLOCK;
	if (sentence_has(words, "syndrome"))
		return CAUSE_FIRMWARE;
	if (sentence_has(words, "max map count"))
		return CAUSE_MAP_COUNT;
	if (sentence_has(words, "out of mr|max mr|max qp|max cqe|exceeds|too large|too big"))
		return CAUSE_DEVICE_LIMIT;
	if (sentence_has(words, "cuda|gpu|rocm|vram|dmabuf|dma buf|peermem|get user pages"))
		return CAUSE_GPU_MEMORY;
	return CAUSE_UNKNOWN;
}

/* Most lines of a log end here. Each sign of failure and each errno holds one of these. */
static bool may_tell_of_failure(const char *line)
{
	static const char *const parts[] = {
		"fail",	   "err",      "not",	 "can't",   "can\xe2", "cant",	      "couldn",
		"unable",  "out of",   "too ",	 "refused", "exceed",  "null",	      "fatal",
		"no ",	   "invalid",  "bad ",	 "timed",   "unreach", "unavail",     "denied",
		"busy",	   "exists",   "in use", "is down", "reset",   "interrupted", "eno",
		"einval",  "efault",   "eagain", "eperm",   "eacces",  "eio",	      "returned",
		"timeout", "rejected",
	};
	char lower[LONGEST_MESSAGE + 1];
	size_t length = 0;

	for (; line[length] && length < LONGEST_MESSAGE; length++)
		lower[length] = (char)tolower((unsigned char)line[length]);
	lower[length] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (strstr(lower, parts[i]))
			return true;
	return false;
}

/* These register memory or make queues too. */
#define OTHER_SUBSYSTEMS                                                                   \
	"cuda host register|hip host register|mem host register|io uring|memory pressure|" \
	"i o completion queue"

/* Whether a verb is named just before that word. */
static bool take_verb_before(const struct sentence *words, int at, struct sentence *name)
{
	int first = at - 1;

	while (first > 0 && words->items[first].start[-1] == '_')
		first--;
	if (!streq_any(word_at(words, first), "ibv", "rdma", "mlx5dv", "efadv"))
		return false;
	name->count = at - first;
	memcpy(name->items, words->items + first, (size_t)name->count * sizeof(*name->items));
	return is_verb_at(name, 0) || verb_by_shape(name, 0);
}

/* Whether what "returned" is a verb, with its arguments or without. */
static bool take_callee(const struct sentence *words, int returned, struct sentence *name)
{
	return take_verb_before(words, back_over_parentheses(words, returned), name) ||
	       take_verb_before(words, returned, name);
}

/* A bare number that something names, as in "returned 17 (qpn)", is a result and no errno. */
static int find_returned(const struct sentence *words, int error)
{
	int at = find_sign(words, "returned"), value = returned_value(words);
	struct sentence callee;

	if (value < 0 || (is_number(word_at(words, value), 1) && !take_callee(words, at, &callee)))
		return -1;
	if (words->items[value].start[-1] == '-')
		return at;
	if (!error || !is_number(word_at(words, value), error) || sentence_has(words, "gid table"))
		return -1;
	if (value > at + 1 || streq_any(word_at(words, value + 1), "", "on", "for", "at", "in"))
		return at;
	return -1;
}

bool message_parse(const char *line, struct message *message)
{
	const char *errno_start = NULL;
	struct sentence words, callee;
	int failure;

	if (!may_tell_of_failure(line))
		return false;
	*message = (struct message){ 0 };
	sentence_split(line, &words);
	message->error = errno_in_words(line, &errno_start);
	message->error = message->error ?: errno_in_numbers(&words);
	if (!message->error && sentence_has(&words, "timeout will cause"))
		message->error = ETIMEDOUT;
	failure = find_failure(&words, errno_start);
	if (failure < 0)
		failure = find_returned(&words, message->error);
	if (failure < 0 || sentence_has(&words, "dlsym|dlvsym|undefined symbol"))
		return false;
	message->hint = find_hint(&words);
	if (take_refusal(line, message)) {
		if (!*message->command)
			return false;
	} else if (streq(word_at(&words, failure), "returned") &&
		   take_callee(&words, failure, &callee)) {
		if (!verb_by_name(&callee, 0, message))
			COPY(message->verb, verb_by_shape(&callee, 0) ?: "");
	} else if (!verb_by_name(&words, failure, message)) {
		const char *verb = verb_by_shape(&words, failure);

		if (sentence_has(&words, OTHER_SUBSYSTEMS))
			return false;
		if (!verb && !(sentence_has(&words, "rlimit memlock") &&
			       sentence_has(&words, "too small|too low")))
			return false;
		COPY(message->verb, verb ?: "");
	}
	message->host_memory = strstr(line, "(host)");
	message->pid = find_pid(line);
	find_device(line, message);
	return true;
}
