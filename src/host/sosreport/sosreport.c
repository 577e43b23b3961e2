// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/sosreport/sosreport.h"

#include <errno.h>
#include <fnmatch.h>

#include "base/input.h"
#include "base/record.h"
#include "base/text.h"
#include "host/capture/tree.h"

/* Of the output that is parsed, and of what is made from it. */
#define SOS_LIMIT (128 * MIB)
#define NAMESPACES "/sos_commands/networking/namespaces"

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

const char *sos_parent(struct sosreport *sos, const char *folder)
{
	const char *end = folder + strlen(folder);

	for (int steps = 0; steps < 2; steps++)
		end = memrchr(folder, '/', (size_t)(end - folder)) ?: folder;
	return arena_memdup(&sos->arena, folder, (size_t)(end - folder));
}

const struct sos_siblings *sos_siblings(struct sosreport *sos, enum sos_class class,
					const char *folder)
{
	return map_get(&sos->siblings[class], sos_parent(sos, folder));
}

static void add_sibling(struct sosreport *sos, enum sos_class class, const char *name,
			const char *folder)
{
	const char *parent = sos_parent(sos, folder);
	struct sos_siblings *siblings = map_get(&sos->siblings[class], parent);

	if (!siblings) {
		siblings = arena_new(&sos->arena, struct sos_siblings);
		map_put(&sos->siblings[class], parent, siblings);
	}
	if (!siblings->count++ || strcmp(name, siblings->first) < 0)
		siblings->first = name;
}

void sos_place(struct sosreport *sos, enum sos_class class, const char *name, const char *folder)
{
	if (!sos_is_name(name) || map_get(&sos->folders[class], name))
		return;
	name = arena_strdup(&sos->arena, name);
	map_put(&sos->folders[class], name, arena_strdup(&sos->arena, folder));
	add_sibling(sos, class, name, folder);
	if (class == SOS_INFINIBAND && starts_with(folder, SOS_PCI_DEVICES))
		*array_push(&sos->arena, &sos->placed_devices) = name;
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

/* A file is named after its command. What tells where a device is comes before what it is like. */
static const struct source {
	const char *plugin, *pattern;
	sos_parser *parse;
} sources[] = {
	{ "kernel", "uname_-a", sos_parse_uname },
	{ "kernel", "dmesg", sos_parse_dmesg },
	/* Not the fork's second listing, which only adds hex dumps and is the first to be cut. */
	{ "pci", "lspci_-[nv]*[!x]", sos_parse_lspci },
	{ "devices", "udevadm_info_--export-db", sos_parse_udev },
	{ "networking", "devlink_dev_info", sos_parse_devlink_info },
	{ "networking", "ethtool_-i_*", sos_parse_ethtool_driver },
	{ "networking", "ethtool_-S_*", sos_parse_ethtool_statistics },
	{ "networking", "ethtool_[!-]*", sos_parse_ethtool_link },
	{ "networking", "devlink_dev_eswitch_show_pci*", sos_parse_eswitch },
	{ "networking", "ip_-s_*link", sos_parse_ip_links },
	{ "networking", "ip_-d_address", sos_parse_ip_links },
	{ "networking", "ip_address", sos_parse_ip_links },
	{ "networking", "ip_route_show_table_all", sos_parse_ip_routes },
	{ "infiniband", "ibdev2netdev*", sos_parse_ibdev2netdev },
	{ "rdma", "ibdev2netdev*", sos_parse_ibdev2netdev },
	{ "infiniband", "ibv_devinfo*", sos_parse_device_blocks },
	{ "infiniband", "ibstat*", sos_parse_device_blocks },
	{ "infiniband", "rdma_link*", sos_parse_rdma_devices },
	/* NVIDIA's fork runs /opt/mellanox/iproute2/sbin/rdma, and that path stays in the name. */
	{ "rdma", "*rdma_dev*", sos_parse_rdma_devices },
	{ "rdma", "*rdma_link*", sos_parse_rdma_devices },
	{ "rdma", "*rdma_res*", sos_parse_rdma_resources },
	{ "process", "lsof*", sos_parse_lsof },
};

static void note_gap(struct sosreport *sos, const char *source, const char *reason)
{
	record_begin(&sos->notes, "gap");
	record_text(&sos->notes, "source", source);
	record_text(&sos->notes, "reason", reason);
	record_end(&sos->notes);
}

/* Of a long output, sos keeps the end in sos_strings/ and leaves a link to that. */
static bool is_tailed(struct sosreport *sos, const char *path)
{
	AUTO_BUFFER struct buffer target = { 0 };

	return !sos->tree->fetch(sos->tree, FETCH_LINK, path, &target) &&
	       ends_with(target.data, ".tailed");
}

static void parse_file(struct sosreport *sos, const char *folder, const char *file,
		       sos_parser *parse)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, file);
	AUTO_BUFFER struct buffer text = { 0 };
	/* These names hold a netdev's or a namespace's, which a redacted snapshot must not. */
	const char *source = starts_with(file, "ethtool") || starts_with(file, "ip_netns") ?
				     "a file of sos_commands/networking" :
				     path + 1;
	int err = sos->parsed < SOS_LIMIT ? sos->tree->fetch(sos->tree, FETCH_FILE, path, &text) :
					    -EFBIG;
	bool tailed = is_tailed(sos, path);

	sos->parsed += text.size;
	err = err ?: input_decode(&text);
	if (err) {
		note_gap(sos, source, err == -EFBIG ? "beyond the size limit" : strerror(-err));
		return;
	}
	if (tailed)
		note_gap(sos, source, "sos kept only its end");
	sos->is_part = tailed || sos->is_paste;
	parse(sos, file, tailed ? strchrnul(buffer_text(&text), '\n') : buffer_text(&text));
}

/* A directory and an archive list in different orders, and must give the same report. */
static struct strings list_matches(struct sosreport *sos, const char *folder, const char *pattern)
{
	AUTO_BUFFER struct buffer names = { 0 };
	struct strings matches = { 0 };

	sos->tree->fetch(sos->tree, FETCH_LIST, folder, &names);
	for (char *rest = names.data, *name; (name = strsep(&rest, "/"));)
		if (*name && !fnmatch(pattern, name, 0))
			*array_push(&sos->arena, &matches) = arena_strdup(&sos->arena, name);
	array_sort(&matches, compare_names);
	return matches;
}

static void parse_folder(struct sosreport *sos, const char *folder, const char *pattern,
			 sos_parser *parse)
{
	struct strings files = list_matches(sos, folder, pattern);

	array_for_each_pointer(file, &files)
		parse_file(sos, folder, file, parse);
}

static void parse_commands(struct sosreport *sos)
{
	struct strings namespaces = list_matches(sos, NAMESPACES, "*");

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		parse_folder(sos, arena_printf(&sos->arena, "/sos_commands/%s", sources[i].plugin),
			     sources[i].pattern, sources[i].parse);
	array_for_each_pointer(name, &namespaces)
		parse_folder(sos, arena_printf(&sos->arena, NAMESPACES "/%s", name),
			     "ip_netns_exec_*_ip_-d_address*", sos_parse_namespace);
}

static void release(struct sosreport *sos)
{
	for (size_t i = 0; i < SOS_CLASSES; i++) {
		map_release(&sos->folders[i]);
		map_release(&sos->siblings[i]);
	}
	map_release(&sos->firmware);
	map_release(&sos->device_numbers);
	map_release(&sos->links_by_name);
	map_release(&sos->netdevs_by_guid);
	map_release(&sos->devices_by_name);
	map_release(&sos->port_states);
	buffer_release(&sos->notes);
	buffer_release(&sos->addresses);
	buffer_release(&sos->foreign_links);
	buffer_release(&sos->summaries);
	tally_release(&sos->holders);
	tally_release(&sos->routes);
	tally_release(&sos->objects);
	arena_release(&sos->arena);
}

static struct backend *parse_all(struct sosreport *sos)
{
	sos_follow_classes(sos);
	parse_commands(sos);
	sos_finish_system(sos);
	sos_finish_net(sos);
	sos_finish_rdma(sos);
	sos_finish_holders(sos);
	if (sos->is_cleaned)
		note_gap(sos, "the real addresses and GUIDs", "sos clean masked them");
	sos_put(sos, sos->notes.data, "/queries/capture");
	return tree_at(sos->store, ".");
}

static struct backend *make_tree(struct backend *tree)
{
	CLEANUP(release) struct sosreport sos = { tree, memory_store() };

	return parse_all(&sos);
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

/*
 * sos does not copy the bus's link to a function, though NVIDIA's fork copies the folder behind it.
 * This answers for that link and the files below it. A size limit cuts the copy short at any file,
 * so its listings would miscount.
 */
static int fetch_by_place(struct overlay *overlay, enum fetch_kind kind, const char *key,
			  struct buffer *answer)
{
	const char *address = after_text(key, SOS_PCI_DEVICES "/"), *below;
	AUTO_BUFFER struct buffer place = { 0 };
	AUTO_FREE char *link = NULL;

	if (!address || kind == FETCH_LIST)
		return -ENOENT;
	below = strchrnul(address, '/');
	link = xasprintf(SOS_PLACES "/%.*s", (int)(below - address), address);
	if (overlay->made->fetch(overlay->made, FETCH_LINK, link, &place))
		return -ENOENT;
	if (kind == FETCH_LINK && !*below) {
		buffer_puts(answer, buffer_text(&place));
		return 0;
	}
	buffer_puts(&place, below);
	return overlay->tree->fetch(overlay->tree, kind, place.data, answer);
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
	if (err == -ENOENT && !fetch_by_place(overlay, kind, key, answer))
		return 0;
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

int sosreport_of_paste(struct backend *tree, struct backend **backend, struct error *error)
{
	CLEANUP(release) struct sosreport sos = { tree, memory_store(), .is_paste = true };
	struct backend *overlay = sosreport_backend(tree);

	((struct overlay *)overlay)->made = parse_all(&sos);
	if (!sos.contradiction) {
		*backend = overlay;
		return 0;
	}
	overlay->close(overlay);
	return error_set(
		error, -EINVAL,
		"it gives %s, so it is of several hosts or moments: put each in a file of its own",
		sos.contradiction);
}
