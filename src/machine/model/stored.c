// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The stored formats. Their text ends up in sysfs paths and udev rules, so reading is strict. */
#include "machine/model/stored.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/input.h"
#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "base/words.h"

enum {
	STORED_VERSION = 1,
	LONGEST_LINK_WAIT_MS = 1000 * 1000 * 1000,
};

#define RULE_KEYS "action", "driver", "allow", "link_wait_ms"
#define MEASUREMENTS_HEADER "rdmacost-measurements"

static const struct {
	const char *header, *path;
} state_files[STATE_FILES] = {
	[STATE_JOURNAL] = { "rdmacost-journal", RUN_FOLDER "/journal" },
	[STATE_PARKED] = { "rdmacost-parked", ETC_FOLDER "/parked" },
	[STATE_ATTEMPTS] = { "rdmacost-attempts", LIB_FOLDER "/attempts" },
};

static const char *const phase_names[PHASE_COUNT] = {
	[PHASE_RAISED] = "raised", [PHASE_PARKING] = "parking",	    [PHASE_PARKED] = "parked",
	[PHASE_STUCK] = "stuck",   [PHASE_RESTORING] = "restoring", [PHASE_RELEASED] = "released",
};

struct reader {
	struct arena *arena;
	struct record record;
	const char *bad_key;	/* the first field that was missing or wrong */
	struct buffer comments; /* since the last record */
	enum state_file which;
	struct parkings *parkings;
	struct measurements *measurements;
};

const char *state_path(enum state_file which)
{
	return state_files[which].path;
}

bool is_driver_name(const char *name)
{
	if (!name || !isalnum((unsigned char)*name) || strlen(name) > 64)
		return false;
	for (; *name; name++)
		if (!isalnum((unsigned char)*name) && !strchr("_-.", *name))
			return false;
	return true;
}

bool are_driver_names(const struct strings *names)
{
	array_for_each_pointer(name, names)
		if (!is_driver_name(name))
			return false;
	return true;
}

static void require(struct reader *reader, const char *key, bool good)
{
	if (!good && !reader->bad_key)
		reader->bad_key = key;
}

static const char *get_text(struct reader *reader, const char *key)
{
	const char *text = record_get(&reader->record, key);

	return text && *text ? arena_strdup(reader->arena, text) : NULL;
}

static struct strings get_list(struct reader *reader, const char *key)
{
	return strings_split(reader->arena, get_text(reader, key), ", ");
}

static void put_list(struct buffer *text, const char *key, const struct strings *items)
{
	AUTO_FREE char *list = strings_join(items, ",");

	record_text(text, key, list);
}

/* Addresses are hex digits, which people and vendors' labels write in either case. */
static const char *get_address(struct reader *reader, const char *key)
{
	char *address = (char *)get_text(reader, key);

	for (char *at = address; at && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return address;
}

static const char *get_pci(struct reader *reader)
{
	const char *pci = get_address(reader, "pci");

	require(reader, "pci", pci && is_pci_address(pci));
	return pci;
}

static const char *get_name(struct reader *reader, const char *key)
{
	const char *name = get_text(reader, key);

	require(reader, key, !name || is_driver_name(name));
	return name;
}

static struct fact get_number(struct reader *reader, const char *key)
{
	struct fact fact = { 0 };

	fact.known = record_get_number(&reader->record, key, &fact.value);
	require(reader, key, fact.known || !record_get(&reader->record, key));
	return fact;
}

static uint64_t get_id(struct reader *reader, const char *key)
{
	uint64_t id = 0;

	require(reader, key, !parse_hex(record_get(&reader->record, key), &id) && id <= UINT16_MAX);
	return id;
}

static void put_id(struct buffer *text, const char *key, uint64_t id)
{
	buffer_printf(text, " %s=0x%04" PRIx64, key, id);
}

static const char *take_comments(struct reader *reader)
{
	const char *comments =
		reader->comments.size ? arena_strdup(reader->arena, reader->comments.data) : NULL;

	buffer_truncate(&reader->comments, 0);
	return comments;
}

static struct parking *read_rule(struct reader *reader)
{
	struct parking *entry = arena_new(reader->arena, struct parking);
	const char *action = record_get(&reader->record, "action");

	if (streq(action, parked_name(PARKED_FUNCTION)))
		entry->action = PARKED_FUNCTION;
	else if (streq(action, parked_name(PARKED_RDMA_ONLY)))
		entry->action = PARKED_RDMA_ONLY;
	require(reader, "action", entry->action != PARKED_NO);
	entry->driver = get_name(reader, "driver");
	require(reader, "driver", entry->driver);
	entry->allowed = get_list(reader, "allow");
	entry->link_wait_ms = get_number(reader, "link_wait_ms").value;
	require(reader, "link_wait_ms", entry->link_wait_ms <= LONGEST_LINK_WAIT_MS);
	entry->comments = take_comments(reader);
	entry->remark = arena_strdup(reader->arena, reader->record.comment);
	*array_push(reader->arena, reader->parkings) = entry;
	return entry;
}

static void read_function(struct reader *reader)
{
	struct parking *entry = read_rule(reader);

	entry->pci = get_pci(reader);
	entry->vendor_id = get_id(reader, "vendor");
	entry->device_id = get_id(reader, "device");
	entry->mac = get_address(reader, "mac");
	entry->guid = get_address(reader, "guid");
	if (reader->which != STATE_JOURNAL)
		return;
	for (enum phase phase = PHASE_NONE; phase < PHASE_COUNT; phase++)
		if (streq(record_get(&reader->record, "phase"), phase_names[phase]))
			entry->phase = phase;
	require(reader, "phase", entry->phase != PHASE_NONE);
	entry->override = get_text(reader, "override");
	entry->aux_stems = get_list(reader, "aux");
	require(reader, "aux",
		entry->aux_stems.count ? are_driver_names(&entry->aux_stems) :
					 entry->action == PARKED_FUNCTION);
	entry->rdma_names = get_list(reader, "rdma");
	entry->params = get_list(reader, "params");
	entry->bytes = get_number(reader, "bytes").value;
	entry->since = get_number(reader, "since");
	for (enum method method = METHOD_COUNTER; method <= METHOD_MEASURED; method++) {
		if (!streq(record_get(&reader->record, "saved_by"), method_name(method)))
			continue;
		entry->saved_by = method;
		entry->saved = get_number(reader, "saved");
	}
}

static void read_netdev(struct reader *reader, struct parking *entry)
{
	struct saved_netdev *netdev = array_push(reader->arena, &entry->netdevs);

	netdev->name = get_text(reader, "name");
	require(reader, "name", netdev->name);
	netdev->mac = get_address(reader, "mac");
	netdev->assigned_mac = get_address(reader, "assigned_mac");
	netdev->queues = get_text(reader, "queues");
	netdev->mtu = get_number(reader, "mtu").value;
	netdev->up = get_number(reader, "up").value;
	netdev->routes = get_number(reader, "routes").value;
	netdev->addresses = get_list(reader, "addresses");
	netdev->static_addresses = get_list(reader, "static");
}

static bool read_parking(struct reader *reader)
{
	const struct record *record = &reader->record;
	struct parkings *all = reader->parkings;

	if (record_is(record, "function"))
		read_function(reader);
	else if (record_is(record, "all") && reader->which == STATE_PARKED)
		read_rule(reader);
	else if (record_is(record, "netdev") && reader->which == STATE_JOURNAL && all->count)
		read_netdev(reader, all->items[all->count - 1]);
	else
		return false;
	return true;
}

static bool read_measurement(struct reader *reader)
{
	struct measurement *measurement;

	if (!record_is(&reader->record, "measurement"))
		return false;
	measurement = array_push(reader->arena, reader->measurements);
	measurement->pci = get_pci(reader);
	measurement->conditions = get_text(reader, "conditions");
	require(reader, "conditions", measurement->conditions);
	measurement->queues = get_text(reader, "queues");
	measurement->bytes = get_number(reader, "bytes");
	measurement->rdma_bytes = get_number(reader, "rdma_bytes");
	measurement->noise_bytes = get_number(reader, "noise_bytes");
	measurement->live_bytes = get_number(reader, "live_bytes");
	return true;
}

static int check_header(const struct record *record, const char *header, struct error *error)
{
	uint64_t version;

	if (!record_is(record, header) || !record_get_number(record, "version", &version))
		return error_set(error, -EINVAL, "it does not start with '%s version=%d'", header,
				 STORED_VERSION);
	if (version != STORED_VERSION)
		return error_set(error, -EPROTONOSUPPORT,
				 "it has version %" PRIu64 ", and this rdmacost reads version %d",
				 version, STORED_VERSION);
	return 0;
}

/* People edit the parked list, and a word that is passed over could widen what gets parked. */
static int check_words(const struct record *record, size_t line, struct error *error)
{
	const char *const *rule_keys = WORDS(RULE_KEYS), *const *keys = WORDS("version");
	const char *const *function_keys =
		WORDS(RULE_KEYS, "pci", "vendor", "device", "mac", "guid");

	if (record_is(record, "all"))
		keys = rule_keys;
	else if (record_is(record, "function"))
		keys = function_keys;
	if (record->stray)
		return error_set(error, -EINVAL, "line %zu: '%.40s' is not of the form key=value",
				 line, record->stray);
	for (size_t i = 0; i < record->count; i++) {
		const char *key = record->fields[i].key, *value = record->fields[i].value;

		if (!words_have(keys, key))
			return error_set(error, -EINVAL, "line %zu: '%s' takes no %.40s=", line,
					 record->type, key);
		if (!*value || record_get(record, key) != value)
			return error_set(error, -EINVAL, "line %zu: %s= is empty or given twice",
					 line, key);
	}
	return 0;
}

static int read_lines(struct reader *reader, const char *header, struct buffer *text,
		      bool (*read_record)(struct reader *reader), struct error *error)
{
	bool started = false;
	size_t number = 0;

	if (input_decode(text) || strlen(buffer_text(text)) != text->size)
		return error_set(error, -EILSEQ, "it is not text");
	for_each_line(line, buffer_text(text)) {
		int err = 0;

		number++;
		line = trim(line);
		if (*line == '#')
			buffer_printf(&reader->comments, "%s\n", line);
		if (*line == '#' || !record_next(&line, &reader->record))
			continue;
		if (!started && reader->record.comment)
			buffer_printf(&reader->comments, "%s\n", reader->record.comment);
		if (!started && reader->parkings)
			reader->parkings->head = take_comments(reader);
		if (!started)
			err = check_header(&reader->record, header, error);
		else if (!read_record(reader))
			err = error_set(error, -EINVAL, "line %zu: unexpected '%.40s'", number,
					reader->record.type);
		else if (reader->bad_key)
			err = error_set(error, -EINVAL, "line %zu: %s= is missing or wrong", number,
					reader->bad_key);
		if (!err && reader->parkings && reader->which == STATE_PARKED)
			err = check_words(&reader->record, number, error);
		if (err)
			return err;
		started = true;
	}
	return 0;
}

int parkings_parse(struct arena *arena, enum state_file which, struct buffer *text,
		   struct parkings *parkings, struct error *error)
{
	struct parkings found = { 0 };
	struct reader reader = { .arena = arena, .which = which, .parkings = &found };
	int err = read_lines(&reader, state_files[which].header, text, read_parking, error);

	found.tail = take_comments(&reader);
	buffer_release(&reader.comments);
	*parkings = err ? (struct parkings){ 0 } : found;
	return err;
}

int measurements_parse(struct arena *arena, struct buffer *text, struct measurements *measurements,
		       struct error *error)
{
	struct measurements found = { 0 };
	struct reader reader = { .arena = arena, .measurements = &found };
	int err = read_lines(&reader, MEASUREMENTS_HEADER, text, read_measurement, error);

	buffer_release(&reader.comments);
	*measurements = err ? (struct measurements){ 0 } : found;
	return err;
}

static void put_fact(struct buffer *text, const char *key, struct fact fact)
{
	if (fact.known)
		record_number(text, key, fact.value);
}

static void format_journal_part(const struct parking *entry, struct buffer *text)
{
	record_text(text, "phase", phase_names[entry->phase]);
	record_text(text, "override", entry->override);
	put_list(text, "aux", &entry->aux_stems);
	put_list(text, "rdma", &entry->rdma_names);
	put_list(text, "params", &entry->params);
	if (entry->bytes)
		record_number(text, "bytes", entry->bytes);
	put_fact(text, "since", entry->since);
	put_fact(text, "saved", entry->saved);
	record_text(text, "saved_by", entry->saved.known ? method_name(entry->saved_by) : NULL);
	array_for_each(netdev, &entry->netdevs) {
		record_end(text);
		record_begin(text, "netdev");
		record_text(text, "name", netdev->name);
		record_text(text, "mac", netdev->mac);
		record_text(text, "assigned_mac", netdev->assigned_mac);
		record_text(text, "queues", netdev->queues);
		record_number(text, "mtu", netdev->mtu);
		record_number(text, "up", netdev->up);
		record_number(text, "routes", netdev->routes);
		put_list(text, "addresses", &netdev->addresses);
		put_list(text, "static", &netdev->static_addresses);
	}
}

void parkings_format(enum state_file which, const struct parkings *parkings, struct buffer *text)
{
	buffer_printf(text, "%s%s version=%d\n", parkings->head ?: "", state_files[which].header,
		      STORED_VERSION);
	array_for_each_pointer(entry, parkings) {
		buffer_puts(text, entry->comments ?: "");
		record_begin(text, entry->pci ? "function" : "all");
		record_text(text, "pci", entry->pci);
		record_text(text, "action", parked_name(entry->action));
		record_text(text, "driver", entry->driver);
		if (entry->pci) {
			put_id(text, "vendor", entry->vendor_id);
			put_id(text, "device", entry->device_id);
		}
		record_text(text, "mac", entry->mac);
		record_text(text, "guid", entry->guid);
		put_list(text, "allow", &entry->allowed);
		if (entry->link_wait_ms)
			record_number(text, "link_wait_ms", entry->link_wait_ms);
		if (which == STATE_JOURNAL)
			format_journal_part(entry, text);
		else if (entry->remark)
			buffer_printf(text, " %s", entry->remark);
		record_end(text);
	}
	buffer_puts(text, parkings->tail ?: "");
}

void measurements_format(const struct measurements *measurements, struct buffer *text)
{
	buffer_printf(text, MEASUREMENTS_HEADER " version=%d\n", STORED_VERSION);
	array_for_each(measurement, measurements) {
		record_begin(text, "measurement");
		record_text(text, "pci", measurement->pci);
		record_text(text, "conditions", measurement->conditions);
		record_text(text, "queues", measurement->queues);
		put_fact(text, "bytes", measurement->bytes);
		put_fact(text, "rdma_bytes", measurement->rdma_bytes);
		put_fact(text, "noise_bytes", measurement->noise_bytes);
		put_fact(text, "live_bytes", measurement->live_bytes);
		record_end(text);
	}
}
