// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Links, addresses and routes of the host's own namespace, from the output of ip(8). */

#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "base/words.h"
#include "host/sosreport/sosreport.h"

enum {
	MAC_LENGTH = 17,   /* as text */
	IPOIB_LENGTH = 59, /* the last 8 of its 20 bytes are the port's GUID */
	GUID_LENGTH = 23,
};

struct sos_link {
	const char *name, *index, *folder;
	const char *lower;
	bool addresses_listed;
};

static const char ambiguous[] = "";

static bool has_flag(const char *flags, const char *flag)
{
	AUTO_FREE char *copy = xstrdup(flags);
	char *rest = copy;

	for (const char *word; (word = strsep(&rest, "<,>"));)
		if (streq(word, flag))
			return true;
	return false;
}

static struct sos_link *link_named(struct sosreport *sos, const char *name, const char *index)
{
	struct sos_link *link = map_get(&sos->links_by_name, name);

	if (link)
		return link;
	link = arena_new(&sos->arena, struct sos_link);
	link->name = arena_strdup(&sos->arena, name);
	link->index = arena_strdup(&sos->arena, index);
	link->folder = sos_folder(sos, SOS_NET, name);
	map_put(&sos->links_by_name, link->name, link);
	*array_push(&sos->arena, &sos->links) = link;
	return link;
}

/* 6: vlan0@eth0: <BROADCAST,UP,LOWER_UP> mtu 1500 master bond0 ... */
static struct sos_link *start_link(struct sosreport *sos, char **words)
{
	const char *master = sos_word_after(words + 2, "master");
	char *index = strsep(&words[0], ":"), *lower = strsep(&words[1], ":");
	const char *name = strsep(&lower, "@");
	struct sos_link *link;
	uint64_t number;

	if (parse_u64(index, &number) || !sos_is_name(name) || !ends_with(words[2], ">"))
		return NULL;
	link = link_named(sos, name, index);
	link->lower = arena_strdup(&sos->arena, lower);
	sos_put(sos, index, "%s/ifindex", link->folder);
	sos_put(sos, has_flag(words[2], "UP") ? "0x1" : "0x0", "%s/flags", link->folder);
	sos_put(sos, has_flag(words[2], "LOWER_UP") ? "1" : "0", "%s/carrier", link->folder);
	sos_put(sos, sos_word_after(words + 2, "mtu"), "%s/mtu", link->folder);
	if (sos_is_name(master))
		sos_put_link(sos, master, "%s/master", link->folder);
	return link;
}

static char *without_colons(struct arena *arena, const char *text)
{
	char *copy = arena_strdup(arena, text), *out = copy;

	for (; *text; text++)
		if (*text != ':')
			*out++ = *text;
	*out = '\0';
	return copy;
}

/* The members of a bond share an address, which then tells nothing. */
static void claim_guid(struct sosreport *sos, const struct sos_link *link, const char *guid)
{
	const char *key = without_colons(&sos->arena, guid);
	const char *owner = map_get(&sos->netdevs_by_guid, key);

	if (link->lower || !starts_with(link->folder, SOS_PCI_DEVICES))
		return;
	map_put(&sos->netdevs_by_guid, key,
		(void *)(owner && owner != link->name ? ambiguous : link->name));
}

/* Most drivers make a node GUID of the MAC address as EUI-64 does. Mellanox puts 0300 into it. */
static void claim_guids(struct sosreport *sos, const struct sos_link *link, const char *address)
{
	char guid[GUID_LENGTH + 1];

	sos->is_cleaned |= starts_with(address, SOS_MASKED_MAC);
	if (strlen(address) == IPOIB_LENGTH)
		claim_guid(sos, link, address + IPOIB_LENGTH - GUID_LENGTH);
	if (strlen(address) != MAC_LENGTH)
		return;
	snprintf(guid, sizeof(guid), "%02lx%.6sfffe%.8s", (strtoul(address, NULL, 16) ^ 2) & 0xff,
		 address + 2, address + 9);
	claim_guid(sos, link, guid);
	snprintf(guid, sizeof(guid), "%.8s0300%.8s", address, address + 9);
	claim_guid(sos, link, guid);
}

const char *sos_netdev_of_guid(const struct sosreport *sos, const char *guid)
{
	const char *netdev = map_get(&sos->netdevs_by_guid, guid);

	return netdev == ambiguous ? NULL : netdev;
}

static bool is_link_local(const char *address)
{
	return starts_with(address, "fe80:");
}

static void add_address(struct sosreport *sos, const struct sos_link *link, const char *address)
{
	AUTO_FREE char *bare = xmemdup(address, strcspn(address, "/"));

	if (!strchr(bare, ':'))
		claim_guid(sos, link, bare);
	record_begin(&sos->addresses, "address");
	record_text(&sos->addresses, "index", link->index);
	record_text(&sos->addresses, "address", address);
	if (is_link_local(address))
		record_number(&sos->addresses, "automatic", 1);
	record_end(&sos->addresses);
}

/* ip address prints all that ip link does, and the addresses. */
void sos_parse_ip_links(struct sosreport *sos, const char *file, char *text)
{
	struct sos_link *link = NULL;

	for_each_line(line, text) {
		char *words[SOS_MOST_WORDS];

		sos_split(line, words);
		if (!words[1])
			continue;
		if (starts_with(words[2], "<")) {
			link = start_link(sos, words);
			if (link && ends_with(file, "address"))
				link->addresses_listed = true;
		} else if (link && streq_any(words[0], "inet", "inet6")) {
			add_address(sos, link, words[1]);
		} else if (link && streq_any(words[0], "link/ether", "link/infiniband")) {
			claim_guids(sos, link, words[1]);
		}
	}
}

/* Only a netdev that names its PCI function is certain to belong to one. */
void sos_parse_namespace(struct sosreport *sos, const char *file, char *text)
{
	const char *start = after_text(file, "ip_netns_exec_"), *name = NULL;
	AUTO_FREE char *namespace =
		xmemdup(start, (size_t)(strstr(start, "_ip_-d_address") - start));

	for_each_line(line, text) {
		const char *parent = strstr(line, " parentdev ");
		AUTO_FREE char *details = parent ? xstrdup(parent + strlen(" parentdev ")) : NULL;
		char *words[SOS_MOST_WORDS];

		sos_split(line, words);
		if (starts_with(words[2], "<"))
			name = strsep(&words[1], ":@");
		if (!details || !name)
			continue;
		record_begin(&sos->foreign_links, "link");
		record_text(&sos->foreign_links, "namespace", namespace);
		record_text(&sos->foreign_links, "name", name);
		record_text(&sos->foreign_links, "parent", next_word(&(char *){ details }));
		record_end(&sos->foreign_links);
	}
}

/* IPv6 gives these to every link that is up. sos clean changes the prefix of ff00::/8. */
static bool is_automatic_route(const char *destination, char *const *words)
{
	if (ends_with(destination, "::/8") && streq(sos_word_after(words, "table"), "local"))
		return true;
	return streq(destination, "ff00::/8") ||
	       (is_link_local(destination) && streq(sos_word_after(words, "proto"), "kernel"));
}

/* A route with several next hops has a line for each, below its own. */
void sos_parse_ip_routes(struct sosreport *sos, const char *file, char *text)
{
	const char *destination = NULL;

	sos->routes_cut = sos->is_part;
	for_each_line(line, text) {
		char *words[SOS_MOST_WORDS];
		const struct sos_link *link;

		sos_split(line, words);
		if (streq_any(words[0], "unicast", "local", "broadcast", "multicast", "anycast"))
			destination = words[1];
		else if (!streq(words[0], "nexthop"))
			destination = words[0];
		link = map_get(&sos->links_by_name, sos_word_after(words, "dev"));
		if (link && !is_automatic_route(destination, words))
			tally_add(&sos->routes, link->index, destination);
	}
}

static void stack_on_lower(struct sosreport *sos, const struct sos_link *link)
{
	const struct sos_link *lower = map_get(&sos->links_by_name, link->lower);

	if (!lower)
		return;
	sos_put_link(sos, link->folder, "%s/upper_%s", lower->folder, link->name);
	sos_put_link(sos, lower->folder, "%s/lower_%s", link->folder, lower->name);
}

void sos_finish_net(struct sosreport *sos)
{
	AUTO_BUFFER struct buffer out = { 0 };

	array_for_each_pointer(link, &sos->links) {
		stack_on_lower(sos, link);
		record_begin(&out, "link");
		record_text(&out, "name", link->name);
		record_text(&out, "index", link->index);
		record_number(&out, "no_addresses", !link->addresses_listed);
		/* Even the loopback has routes, so without any the command failed or is missing. */
		record_number(&out, "no_routes", !sos->routes.items.count || sos->routes_cut);
		record_end(&out);
	}
	buffer_puts(&out, buffer_text(&sos->foreign_links));
	if (!out.size)
		return;
	buffer_puts(&out, buffer_text(&sos->addresses));
	array_for_each_pointer(routes, &sos->routes.items) {
		record_begin(&out, "route");
		record_text(&out, "index", routes->key);
		record_number(&out, "count", routes->count);
		record_text(&out, "first", routes->first);
		record_end(&out);
	}
	sos_put(sos, out.data, "/queries/net");
}
