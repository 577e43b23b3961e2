// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns whatever `diff` is given into a JSON document. A pipe is read only once. */
#include "diff/input.h"

#include "base/input.h"
#include "diff/fleet.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "report/print.h"

int diff_blame(const char *path, int err, struct error *error)
{
	return err ? error_set(error, err, "%s: %s", input_name(path), error->text) : 0;
}

/* Through the text of its report, so that a capture and its saved JSON can never disagree. */
static void write_report(struct host *host, struct buffer *text)
{
	AUTO_MACHINE struct machine *machine = collect(host);
	AUTO_JSON struct json_object *report = NULL;

	assess(machine);
	report = report_json(machine);
	buffer_truncate(text, 0);
	buffer_puts(text, json_serialize(report));
}

int diff_read(const char *path, struct json_object **document, struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_HOST struct host *host = NULL;
	int err = host_open_capture_or_text(path, &host, &text, error);

	if (err)
		return err;
	if (host)
		write_report(host, &text);
	return diff_blame(path, document_parse(&text, document, error), error);
}
