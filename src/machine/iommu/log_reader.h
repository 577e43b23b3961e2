/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Between the parts of iommu_parse_log(). */
#pragma once

#include "machine/iommu/log.h"

struct log_reader {
	struct arena *arena;
	struct iommu_state *state;
	struct error *error;
	size_t line_number;

	struct iommu_unit listed; /* what a listing has shown so far */
	unsigned int listed_keys;
	char announced[256]; /* the file whose contents the next line may be */
};

int log_add_unit(struct log_reader *reader, const struct iommu_unit *unit);
/* Ignores the punctuation of a sentence, of JSON or of colours after the number. */
int log_read_register(struct log_reader *reader, const char *name, const char *text,
		      struct fact *value);

/* `name : value`, `path/name:value`, or a value below `cat name`. */
int listing_read_line(struct log_reader *reader, char *line);
int listing_finish(struct log_reader *reader);
