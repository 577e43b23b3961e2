// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The records and fields that a redacted snapshot may hold. */
#include "base/input.h"
#include "base/record.h"
#include "base/text.h"
#include "base/words.h"
#include "host/redact/redact.h"

#define RDMA_TYPES WORDS("rdma", "device", "port", "summary", "object", "listed", "limit", "verbs")
#define RDMA_FIELDS                                                                                \
	WORDS("netns", "index", "protocol", "firmware", "port", "state", "phys_state", "pd", "cq", \
	      "qp", "cm_id", "mr", "ctx", "srq", "kind", "count", "pid", "module", "type",         \
	      "listen", "max", "context", "bytes", "on_demand_bytes", "implicit", "users",         \
	      "length", "odp", "cut_short", "number")
#define STATE_TYPES WORDS("rdmacost-journal", "rdmacost-parked", "function", "all", "netdev")
#define STATE_FIELDS                                                                             \
	WORDS("version", "pci", "action", "driver", "vendor", "device", "allow", "link_wait_ms", \
	      "phase", "override", "aux", "mtu", "up", "routes", "bytes", "queues", "saved",     \
	      "saved_by", "since")
static const struct rule {
	const char *source;
	const char *const *types;
	const char *const *kept;  /* fields that stay as they are */
	const char *const *names; /* fields that may hold a name made from an address */
} rules[] = {
	{ "system", WORDS("system"),
	  WORDS("kernel", "arch", "page_size", "root", "container", "lacks", "complete",
		"reconstruction") },
	{ "pci-name", WORDS("name"), WORDS("vendor", "device") },
	{ "rdma", RDMA_TYPES, RDMA_FIELDS, WORDS("name", "device", "netdev") },
	{ "rdma-qps", RDMA_TYPES, RDMA_FIELDS, WORDS("name", "device") },
	{ "rdma-owners", RDMA_TYPES, RDMA_FIELDS, WORDS("name", "device") },
	{ "rdma-queues", RDMA_TYPES, RDMA_FIELDS, WORDS("name", "device") },
	{ "context-files", WORDS("file"), WORDS("pid", "device", "context", "inherited") },
	{ "pinned-pages", WORDS("table", "charged", "share", "failed"),
	  WORDS("pci", "bytes", "unmapped", "cut_short", "inode"), WORDS("reason") },
	{ "rdma-pools", WORDS("pool"), WORDS("blocks", "vendor_key", "spare", "used") },
	{ "devlink-icm", WORDS("icm"), WORDS("pages", "vf") },
	{ "net", WORDS("link", "address", "route", "walk", "user"),
	  WORDS("index", "kind", "up", "carrier", "master", "lower", "lower_is_here",
		"no_addresses", "no_routes", "automatic", "count", "namespaces", "unreadable",
		"protocol", "pid"),
	  WORDS("name", "parent") },
	{ "holders", WORDS("holder", "scan"), WORDS("device", "pid", "processes", "unreadable") },
	{ "capture", WORDS("gap", "iommu", "refusal", "switchdev"),
	  WORDS("reason", "message", "function", "command", "status", "syndrome", "count",
		"source") },
	{ "mappings", WORDS("mappings"), WORDS("count") },
	{ "no-cable", WORDS("cable"), WORDS("absent") },
	{ "statistic", WORDS("statistic"), WORDS("value") },
	{ "queues", WORDS("queues"), WORDS("channels", "receiving", "rx", "tx") },
	{ "page-pools", WORDS("pool"), WORDS("index", "bytes") },
	{ "iommu-tables", WORDS("table", "failed", "node", "shared"),
	  WORDS("pci", "bytes", "pinned", "cut_short", "number"), WORDS("reason") },
	{ "btf-member", WORDS("member"), WORDS("present") },
	{ "driver-tables", WORDS("tables", "failed"), WORDS("walker", "bytes", "slack", "qps"),
	  WORDS("device", "reason") },
	{ "/run/rdmacost/journal", STATE_TYPES, STATE_FIELDS, WORDS("name", "rdma") },
	{ "/etc/rdmacost/parked", STATE_TYPES, STATE_FIELDS },
	{ "/var/lib/rdmacost/measurements", WORDS("rdmacost-measurements", "measurement"),
	  WORDS("version", "pci", "conditions", "queues", "bytes", "rdma_bytes", "noise_bytes",
		"live_bytes") },
};

static const struct rule *rule_for(const char *source)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (starts_with(source, rules[i].source) &&
		    (!source[strlen(rules[i].source)] || source[strlen(rules[i].source)] == '/'))
			return &rules[i];
	return NULL;
}

/* A namespace without a name goes by one of its processes. */
static bool is_nameless_namespace(const char *label)
{
	static const char start[] = "of pid ";

	return starts_with(label, start) &&
	       !label[strlen(start) + strspn(label + strlen(start), "0123456789")];
}

static bool mask_field(struct masks *masks, const struct rule *rule, const char *key,
		       const char *value, struct buffer *out)
{
	if (words_have(rule->kept, key) ||
	    (streq(key, "namespace") && is_nameless_namespace(value)))
		buffer_puts(out, value);
	else if (words_have(rule->names, key))
		mask_name(masks, value, out);
	else if (streq_any(key, "mac", "guid", "node_guid"))
		mask_hardware_address(masks, value, out);
	else if (streq_any(key, "address", "addresses", "static", "first"))
		mask_ip_addresses(masks, value, out);
	else if (streq(key, "cgroup"))
		mask_cgroup(masks, value, out);
	else if (streq_any(key, "hostname", "namespace"))
		mask_word(masks, streq(key, "hostname") ? MASK_HOST : MASK_NAMESPACE, value, out);
	else
		return false;
	return true;
}

static void redact_record(struct masks *masks, const struct rule *rule, const struct record *record,
			  struct buffer *out)
{
	record_begin(out, record->type);
	for (size_t i = 0; i < record->count; i++) {
		AUTO_BUFFER struct buffer value = { 0 };

		if (mask_field(masks, rule, record->fields[i].key, record->fields[i].value, &value))
			record_text(out, record->fields[i].key, buffer_text(&value));
	}
	record_end(out);
}

bool redact_records(struct masks *masks, const char *source, const char *records,
		    struct buffer *out)
{
	const struct rule *rule = rule_for(source);
	AUTO_BUFFER struct buffer text = { 0 };
	struct record record;

	buffer_puts(&text, records);
	if (!rule || input_decode(&text))
		return false;
	for (char *rest = text.data; record_next(&rest, &record);)
		if (words_have(rule->types, record.type))
			redact_record(masks, rule, &record, out);
	return true;
}
