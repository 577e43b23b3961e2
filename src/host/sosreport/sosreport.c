// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/sosreport/sosreport.h"

#include <fnmatch.h>

#include "base/input.h"
#include "base/record.h"
#include "base/text.h"
#include "host/capture/tree.h"

/* Of the output that is parsed, and of what is made from it. */
#define SOS_LIMIT (128 * MIB)

struct overlay {
	struct backend backend;
	struct backend *tree;
	struct backend *made; /* at the first read, so that a deadline covers the making */
};

static const char *const class_names[SOS_CLASSES] = {
	[SOS_NET] = "net",
	[SOS_INFINIBAND] = "infiniband",
};

void sos_put(struct sosreport *sos, const char *text, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	AUTO_FREE char *line = text ? xasprintf("%s\n", text) : NULL;

	if (line && memory_size(sos->store) < SOS_LIMIT)
		memory_add_file(sos->store, path, line, strlen(line));
}

void sos_put_link(struct sosreport *sos, const char *target, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);

	if (memory_size(sos->store) < SOS_LIMIT)
		memory_add_link(sos->store, path, target);
}

bool sos_is_name(const char *name)
{
	return name && *name && *name != '.' && !strchr(name, '/') && strlen(name) < 128;
}

void sos_place(struct sosreport *sos, enum sos_class class, const char *name, const char *folder)
{
	if (!sos_is_name(name) || map_get(&sos->folders[class], name))
		return;
	map_put(&sos->folders[class], arena_strdup(&sos->arena, name),
		arena_strdup(&sos->arena, folder));
	memory_add_folder(sos->store, folder);
	if (!starts_with(folder, "/sys/class/"))
		sos_put_link(sos, folder, "/sys/class/%s/%s", class_names[class], name);
}

const char *sos_folder(struct sosreport *sos, enum sos_class class, const char *name)
{
	AUTO_FREE char *folder = xasprintf("/sys/class/%s/%s", class_names[class], name);

	sos_place(sos, class, name, folder);
	return map_get(&sos->folders[class], name);
}

void sos_split(char *line, char *words[SOS_MOST_WORDS])
{
	for (size_t i = 0; i + 1 < SOS_MOST_WORDS; i++)
		words[i] = next_word(&line);
	words[SOS_MOST_WORDS - 1] = NULL;
}

const char *sos_word_after(char *const *words, const char *key)
{
	for (; *words; words++)
		if (streq(*words, key))
			return words[1];
	return NULL;
}

/* Linux HOST RELEASE VERSION... MACHINE GNU/Linux, where MACHINE may be followed by "unknown". */
static void parse_uname(struct sosreport *sos, const char *file, char *text)
{
	AUTO_BUFFER struct buffer record = { 0 };
	char *words[SOS_MOST_WORDS];
	const char *arch = NULL;
	size_t at = 3;

	sos_split(trim(text), words);
	if (!streq(words[0], "Linux") || !words[2])
		return;
	for (; words[at] && !streq(words[at], "GNU/Linux"); at++)
		arch = streq(words[at], "unknown") ? arch : words[at];
	record_begin(&record, "system");
	record_text(&record, "hostname", words[1]);
	record_text(&record, "kernel", words[2]);
	record_text(&record, "arch", words[at] ? arch : NULL);
	sos_put(sos, record.data, "/queries/system");
}

/* A file is named after its command. What tells where a device is comes before what it is like. */
static const struct source {
	const char *plugin, *pattern;
	sos_parser *parse;
} sources[] = {
	{ "kernel", "uname_-a", parse_uname },
	{ "devices", "udevadm_info_--export-db", sos_parse_udev },
	{ "pci", "lspci_-n*", sos_parse_lspci },
	{ "networking", "ethtool_-i_*", sos_parse_ethtool },
	{ "networking", "ip_-s_*link", sos_parse_ip_links },
	{ "networking", "ip_-d_address", sos_parse_ip_links },
	{ "networking", "ip_address", sos_parse_ip_links },
	{ "networking", "ip_route_show_table_all", sos_parse_ip_routes },
	{ "infiniband", "ibdev2netdev*", sos_parse_ibdev2netdev },
	{ "infiniband", "ibv_devinfo*", sos_parse_device_blocks },
	{ "infiniband", "ibstat*", sos_parse_device_blocks },
	{ "infiniband", "rdma_link*", sos_parse_rdma_devices },
	{ "rdma", "rdma_dev*", sos_parse_rdma_devices },
	{ "rdma", "rdma_link*", sos_parse_rdma_devices },
	{ "rdma", "rdma_res*", sos_parse_rdma_resources },
};

static void parse_source(struct sosreport *sos, const struct source *source, size_t *parsed)
{
	AUTO_FREE char *folder = xasprintf("/sos_commands/%s", source->plugin);
	AUTO_BUFFER struct buffer names = { 0 };
	struct strings files = { 0 };

	sos->tree->fetch(sos->tree, FETCH_LIST, folder, &names);
	for (char *rest = names.data, *name; (name = strsep(&rest, "/"));)
		if (!fnmatch(source->pattern, name, 0))
			*array_push(&sos->arena, &files) = name;
	/* A directory and an archive list in different orders, and must give the same report. */
	array_sort(&files, compare_names);
	array_for_each_pointer(file, &files) {
		AUTO_FREE char *path = xasprintf("%s/%s", folder, file);
		AUTO_BUFFER struct buffer text = { 0 };

		if (*parsed < SOS_LIMIT && !sos->tree->fetch(sos->tree, FETCH_FILE, path, &text) &&
		    !input_decode(&text))
			source->parse(sos, file, text.data);
		*parsed += text.size;
	}
}

static void release(struct sosreport *sos)
{
	for (size_t i = 0; i < SOS_CLASSES; i++)
		map_release(&sos->folders[i]);
	map_release(&sos->links_by_name);
	map_release(&sos->netdevs_by_guid);
	map_release(&sos->devices_by_name);
	buffer_release(&sos->addresses);
	buffer_release(&sos->summaries);
	tally_release(&sos->routes);
	tally_release(&sos->objects);
	arena_release(&sos->arena);
}

static struct backend *make_tree(struct backend *tree)
{
	CLEANUP(release) struct sosreport sos = { tree, memory_store() };
	size_t parsed = 0;

	sos_follow_netdevs(&sos);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		parse_source(&sos, &sources[i], &parsed);
	sos_finish_net(&sos);
	sos_finish_rdma(&sos);
	return tree_at(sos.store, ".");
}

static void merge_listings(struct buffer *listing, struct buffer *more)
{
	AUTO_TALLY struct tally names = { 0 };

	buffer_append(more, listing->data, listing->size);
	buffer_truncate(listing, 0);
	for (char *rest = more->data, *name; (name = strsep(&rest, "/"));)
		if (*name && tally_add(&names, name, NULL))
			buffer_printf(listing, "%s/", name);
}

static int overlay_fetch(struct backend *backend, enum fetch_kind kind, const char *key,
			 struct buffer *answer)
{
	struct overlay *overlay = (struct overlay *)backend;
	int err = overlay->tree->fetch(overlay->tree, kind, key, answer);
	AUTO_BUFFER struct buffer made = { 0 };

	if (!err && kind != FETCH_LIST)
		return 0;
	overlay->made = overlay->made ?: make_tree(overlay->tree);
	if (overlay->made->fetch(overlay->made, kind, key, &made))
		return err;
	if (err) {
		buffer_truncate(answer, 0);
		buffer_append(answer, made.data, made.size);
	} else {
		merge_listings(answer, &made);
	}
	return 0;
}

static void overlay_close(struct backend *backend)
{
	struct overlay *overlay = (struct overlay *)backend;

	overlay->tree->close(overlay->tree);
	if (overlay->made)
		overlay->made->close(overlay->made);
	free(overlay);
}

struct backend *sosreport_backend(struct backend *tree)
{
	struct overlay *overlay = xcalloc(1, sizeof(*overlay));

	*overlay = (struct overlay){ { overlay_fetch, overlay_close }, tree };
	return &overlay->backend;
}
