/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Between the parts of iommu_parse_log(). */
#pragma once

#include "base/map.h"
#include "machine/iommu/log.h"

enum {
	/* A message is matched within so many bytes, across any line ends that a mailer put in. */
	WINDOW = 300,
	WORD_SIZE = 64,
};

#define WORD "%63s"

struct message {
	const char *line, *line_end, *match; /* in the whole text */
	char window[WINDOW + 1];	     /* from the match on */
};

/* What the last boot in the log has said so far. */
struct log_boot {
	enum {
		LOG_UNSAID,
		LOG_PASSTHROUGH,
		LOG_TRANSLATED,
	} type;
	const char *by_policy;
	unsigned int disabled; /* a bit for each enum iommu_vendor */
	bool strict, in_use, reached_init;
	bool is_over; /* the next one's command line has been read */
};

struct log_reader {
	struct arena *arena;
	struct iommu_state *state;
	struct error *error;
	size_t line_number;

	struct iommu_unit listed; /* what a listing has shown so far */
	unsigned int listed_keys;
	char announced[256]; /* the file whose contents the next line may be */

	struct log_boot boot;
	unsigned int next_boot_disabled; /* the command line is read before the default is logged */
	bool command_line_goes_on;
	struct map faults_by_kind;
	char raw_event[8]; /* the number of an SMMU's event that no line has decoded yet */
};

int log_add_unit(struct log_reader *reader, const struct iommu_unit *unit);
/* Ignores the punctuation of a sentence, of JSON or of colours after the number. */
int log_read_register(struct log_reader *reader, const char *name, const char *text,
		      struct fact *value);

/* Copies the word that ends before `end`, and returns where it starts. */
const char *log_word_before(const char *line, const char *end, char word[WORD_SIZE]);

/* These pass over a message that is not theirs. */
int log_read_domain(struct log_reader *reader, const struct message *message);
int log_read_intel_fault(struct log_reader *reader, const struct message *message);
int log_read_amd_fault(struct log_reader *reader, const struct message *message);
int log_read_arm_fault(struct log_reader *reader, const struct message *message);
int log_read_raw_arm_fault(struct log_reader *reader, const struct message *message);
void log_finish_faults(struct log_reader *reader);
/* After the last line. NULL if the log does not tell. */
const char *log_default_domain(const struct log_reader *reader);

/* `name : value`, `path/name:value`, or a value below `cat name`. */
int listing_read_line(struct log_reader *reader, char *line);
int listing_finish(struct log_reader *reader);
