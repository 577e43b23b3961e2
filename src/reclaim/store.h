/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The stored files. `root` is "" for this machine, or the folder of an image. */
#pragma once

#include "machine/model/policy.h"

int store_make_folders(const char *path);
/* Makes the folder, and proves that a few files more would fit. */
int store_check_folder(const char *path, struct error *error);
/* Durably, with the folders that it needs. */
int store_file(const char *root, const char *path, const struct buffer *text, struct error *error);
/* A file that is not there is no error. */
int store_remove_file(const char *path, struct error *error);

/* A missing file is an empty list, and an empty list is saved as no file. */
int state_load(struct arena *arena, const char *root, enum state_file which,
	       struct parkings *parkings, struct error *error);
int state_save(const char *root, enum state_file which, const struct parkings *parkings,
	       struct error *error);

/* That of an image. A missing file has no rules. */
int policy_load(struct arena *arena, const char *root, struct policy *policy, struct error *error);

int measurements_load(struct arena *arena, struct measurements *measurements, struct error *error);
/* Keeps what an earlier one under the same conditions knew and this one does not. */
int measurement_save(const struct measurement *measurement, struct error *error);
