// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Redaction works from allow-lists, so that what the report learns to read later cannot leak. */
#include "host/redact/redact.h"

#include <fnmatch.h>

#include "base/text.h"
#include "base/words.h"

/* Where names, in listings and links, are the kernel's or those of network interfaces. */
static bool has_harmless_names(const struct kept_paths *kept, const char *path)
{
	static const char *const folders[] = {
		"/sys/bus/auxiliary/", "/sys/bus/pci/", "/sys/class/infiniband", "/sys/class/iommu",
		"/sys/class/net/",     "/sys/module/",	"/sys/bus/vdpa/",
	};

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (starts_with(path, folders[i]))
			return true;
	array_for_each(rule, kept)
		if (rule->keep == KEEP_NAMES && !fnmatch(rule->pattern, path, 0))
			return true;
	if (!fnmatch("/proc/[0-9]*/task", path, FNM_PATHNAME))
		return true;
	return streq_any(path, "/sys/class/net", "/sys/class/nvme", "/sys/kernel/debug");
}

static void keep_srp_mark(const struct answer *listing, struct buffer *out)
{
	AUTO_FREE char *names = xstrdup(listing->data);
	char *rest = names;

	for (const char *name; (name = strsep(&rest, "/")) && *name;)
		buffer_printf(out, "%s/",
			      streq_any(name, "discovery_auth", "version") ? name : "target");
}

static bool redact_answer(struct masks *masks, const struct kept_paths *kept,
			  const struct answer *answer, struct buffer *out)
{
	bool is_policy = streq(answer->key, "/etc/rdmacost/policy");

	/* It matters only whether the policy or its folder is a link, which may then lead nowhere.
	 */
	if ((is_policy && answer->kind == FETCH_LINK) || streq(answer->key, "/etc/rdmacost")) {
		buffer_puts(out, "redacted");
		return true;
	}
	if (answer->kind == FETCH_QUERY || (strstr(answer->key, "/rdmacost/") && !is_policy))
		return redact_records(masks, answer->key, answer->data, out);
	if (answer->kind == FETCH_FILE)
		return redact_file(masks, kept, answer, out) ||
		       (answer->err && has_harmless_names(kept, answer->key));
	/* An SRP target is named after its port's GID, or anything that its owner likes. */
	if (streq(answer->key, "/sys/kernel/config/target/srpt")) {
		keep_srp_mark(answer, out);
		return true;
	}
	mask_name(masks, answer->data, out);
	return has_harmless_names(kept, answer->key);
}

/* A cgroup's files must still be where the masked /proc/PID/cgroup says. */
static void mask_key(struct masks *masks, const char *key, struct buffer *out)
{
	const char *path = after_text(key, "/sys/fs/cgroup/"), *file = last_component(key);
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct strings mount;

	if (!path || path == file) {
		mask_name(masks, key, out);
		return;
	}
	mount = strings_split(&arena, arena_memdup(&arena, path, strcspn(path, "/")), ",");
	if (strings_have(&mount, "rdma") || strings_have(&mount, "memory") ||
	    strings_have(&mount, "unified"))
		path += strcspn(path, "/") + 1;
	buffer_append(out, key, (size_t)(path - key));
	mask_cgroup(masks, arena_memdup(&arena, path, (size_t)(file - path)), out);
	buffer_puts(out, file);
}

struct recording *recording_redact(const struct recording *recording, const struct kept_paths *kept)
{
	CLEANUP(masks_release) struct masks masks = { .kept = kept };
	struct recording *redacted = recording_new();

	array_for_each_pointer(answer, &recording->answers) {
		AUTO_BUFFER struct buffer key = { 0 };
		AUTO_BUFFER struct buffer data = { 0 };

		if (!redact_answer(&masks, kept, answer, &data))
			continue;
		mask_key(&masks, answer->key, &key);
		recording_add(redacted, answer->kind, buffer_text(&key), answer->err,
			      buffer_text(&data), answer->err ? 0 : data.size);
	}
	return redacted;
}
