// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns whatever `diff` is given into a JSON document. A pipe is read only once. */
#include "diff/input.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/paste.h"
#include "base/text.h"
#include "diff/fleet.h"
#include "host/capture/recording.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "report/print.h"

#define TEXT_LIMIT (64 * MIB)

int diff_blame(const char *path, int err, struct error *error)
{
	struct error cause;

	if (!err)
		return 0;
	cause = *error;
	return error_set(error, err, "%s: %s", streq(path, "-") ? "standard input" : path,
			 cause.text);
}

/* Through the text of its report, so that a capture and its saved JSON can never disagree. */
static int report_on(const char *path, struct host *host, struct json_object **document,
		     struct error *error)
{
	AUTO_MACHINE struct machine *machine = collect(host);
	AUTO_JSON struct json_object *report = NULL;
	AUTO_BUFFER struct buffer text = { 0 };

	assess(machine);
	report = report_json(machine);
	buffer_puts(&text, json_serialize(report));
	return diff_blame(path, document_parse(&text, document, error), error);
}

static int read_capture(const char *path, struct json_object **document, struct error *error)
{
	AUTO_HOST struct host *host = NULL;

	return host_open_capture(path, &host, error) ?: report_on(path, host, document, error);
}

static int read_compressed(const char *path, const char *compression, struct json_object **document,
			   struct error *error)
{
	struct error cause;
	int err = read_capture(path, document, &cause);

	return err ? error_set(error, err,
			       "%s. If it is a saved result, undo its %s compression first",
			       cause.text, compression) :
		     0;
}

static bool is_snapshot(const char *text)
{
	return text[strspn(text, " \t\n")] != '{' && strstr(text, SNAPSHOT_MAGIC);
}

int diff_read(const char *path, struct json_object **document, struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_HOST struct host *host = NULL;
	struct stat status = { 0 };
	const char *compression;
	int err;

	if (!streq(path, "-") && !stat(path, &status) && !S_ISFIFO(status.st_mode) &&
	    (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > TEXT_LIMIT))
		return read_capture(path, document, error);
	err = file_read(path, TEXT_LIMIT, &text, error);
	if (err)
		return err;
	compression = paste_compression(&text);
	if (compression && S_ISREG(status.st_mode))
		return read_compressed(path, compression, document, error);
	if (paste_normalize(&text))
		return diff_blame(path, error_set(error, -EILSEQ, "broken UTF-16"), error);
	if (is_snapshot(text.data))
		return host_open_snapshot(path, &text, &host, error) ?:
			       report_on(path, host, document, error);
	/* Archives and compressed files have NULs, and no text does. */
	if (strlen(text.data) < text.size && S_ISREG(status.st_mode))
		return read_capture(path, document, error);
	return diff_blame(path, document_parse(&text, document, error), error);
}
