/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What no real card has: a window that takes settings and tells the truth, both as NAME=VALUE
 * lines. It is the upper half of configuration space, which root can reach through sysfs whether or
 * not a driver is bound.
 */
#pragma once

/* QEMU's other headers need this one first. */
#include "qemu/osdep.h"

#include "hw/pci/pci.h"

/* A number in the card's struct that is a property of the device too. */
struct knob {
	const char *name;
	size_t offset;
	uint32_t initial;
	bool fixed; /* once the guest runs */
};

struct card_type {
	const struct knob *knobs; /* up to one with no name */
	void (*knob_changed)(PCIDevice *pci);
	void (*tell_truth)(PCIDevice *pci, GString *text);
};

/* The start of each card's struct. */
struct card {
	PCIDevice pci;
	const struct card_type *type;
	char truth[2048], setting[64];
};

/* From a device's instance_init. */
void card_init(Object *object, const struct card_type *type);
uint32_t card_config_read(PCIDevice *pci, uint32_t at, int size);
void card_config_write(PCIDevice *pci, uint32_t at, uint32_t value, int size);
