// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a netdev's driver says of itself, from ethtool and devlink. */
#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "base/words.h"
#include "host/sosreport/sosreport.h"

void sos_parse_ethtool_driver(struct sosreport *sos, const char *file, char *text)
{
	const char *netdev = after_text(file, "ethtool_-i_"), *driver = NULL, *firmware = NULL;

	for_each_line(line, text) {
		const char *key = next_word(&line), *value = next_word(&line), *function;

		driver = streq(key, "driver:") ? value : driver;
		firmware = streq(key, "firmware-version:") ? value : firmware;
		if (!streq(key, "bus-info:") || !value || !is_pci_address(value))
			continue;
		function = arena_printf(&sos->arena, SOS_PCI_DEVICES "/%s", value);
		sos_place(sos, SOS_NET, netdev,
			  arena_printf(&sos->arena, "%s/net/%s", function, netdev));
		/* Other vendors' RDMA devices have a version of their own. */
		if (firmware && streq_any(driver, "mlx5_core", "mlx4_en"))
			map_put(&sos->firmware, function, arena_strdup(&sos->arena, firmware));
	}
}

void sos_parse_ethtool_link(struct sosreport *sos, const char *file, char *text)
{
	if (strstr(text, "Link detected: no (No cable"))
		sos_put(sos, "cable absent=1", "/queries/no-cable/%s",
			after_text(file, "ethtool_"));
}

/* Of thousands of counters, the report asks only how often the link was lost. */
void sos_parse_ethtool_statistics(struct sosreport *sos, const char *file, char *text)
{
	for_each_line(line, text) {
		const char *name = trim(strsep(&line, ":"));
		AUTO_BUFFER struct buffer record = { 0 };

		if (!line || !starts_with(name, "link_down") || !sos_is_name(name))
			continue;
		record_begin(&record, "statistic");
		record_text(&record, "value", trim(line));
		sos_put(sos, record.data, "/queries/statistic/%s/%s",
			after_text(file, "ethtool_-S_"), name);
	}
}

/* For a function whose netdev ethtool did not see: one of InfiniBand, or in another namespace. */
void sos_parse_devlink_info(struct sosreport *sos, const char *file, char *text)
{
	const char *function = NULL;
	bool is_mlx5 = false, is_running = false;

	for_each_line(line, text) {
		const char *key = next_word(&line), *value = next_word(&line);

		if (!value && ends_with(key, ":")) {
			is_running = streq(key, "running:");
			if (strchr(key, '/'))
				function = after_text(key, "pci/");
		} else if (streq(key, "driver")) {
			is_mlx5 = streq(value, "mlx5_core");
		} else if (function && value && is_mlx5 && is_running && streq(key, "fw.version")) {
			map_put(&sos->firmware,
				arena_printf(&sos->arena, SOS_PCI_DEVICES "/%.*s",
					     (int)strlen(function) - 1, function),
				arena_strdup(&sos->arena, value));
		}
	}
}

/* pci/0000:02:00.0: mode switchdev inline-mode none */
void sos_parse_eswitch(struct sosreport *sos, const char *file, char *text)
{
	char *words[SOS_MOST_WORDS];

	sos_split(trim(text), words);
	if (!starts_with(words[0], "pci/") || !ends_with(words[0], ":") ||
	    !streq(sos_word_after(words, "mode"), "switchdev"))
		return;
	words[0][strlen(words[0]) - 1] = '\0';
	record_begin(&sos->notes, "switchdev");
	record_text(&sos->notes, "function", after_text(words[0], "pci/"));
	record_end(&sos->notes);
}
