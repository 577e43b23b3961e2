// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "window.h"

#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/cutils.h"

enum {
	WINDOW = 0x800,
};

static uint32_t *value_of(Object *object, const struct knob *knob)
{
	return (uint32_t *)((char *)object + knob->offset);
}

static void get_knob(Object *object, Visitor *visitor, const char *name, void *knob, Error **error)
{
	visit_type_uint32(visitor, name, value_of(object, knob), error);
}

static void set_knob(Object *object, Visitor *visitor, const char *name, void *opaque,
		     Error **error)
{
	struct card *card = (struct card *)object;
	const struct knob *knob = opaque;
	bool running = DEVICE(object)->realized;

	if (running && knob->fixed)
		error_setg(error, "%s cannot change", name);
	else if (visit_type_uint32(visitor, name, value_of(object, knob), error) && running)
		card->type->knob_changed(&card->pci);
}

void card_init(Object *object, const struct card_type *type)
{
	((struct card *)object)->type = type;
	for (const struct knob *knob = type->knobs; knob->name; knob++) {
		*value_of(object, knob) = knob->initial;
		object_property_add(object, knob->name, "uint32", get_knob, set_knob, NULL,
				    (void *)knob);
	}
}

/* Reading the window's first byte renews all of it. */
uint32_t card_config_read(PCIDevice *pci, uint32_t at, int size)
{
	struct card *card = (struct card *)pci;

	if (at < WINDOW)
		return pci_default_read_config(pci, at, size);
	if (at == WINDOW) {
		g_autoptr(GString) text = g_string_new(NULL);

		card->type->tell_truth(pci, text);
		strpadcpy(card->truth, sizeof(card->truth), text->str, '\0');
	}
	return ldn_le_p(card->truth + at - WINDOW, size);
}

/* A test that misspells a knob must not go on as if it had been set. */
static void apply_setting(struct card *card)
{
	char *value = strchr(card->setting, '=');

	if (value)
		*value++ = '\0';
	object_property_parse(OBJECT(card), card->setting, value ?: "", &error_fatal);
	card->setting[0] = '\0';
}

void card_config_write(PCIDevice *pci, uint32_t at, uint32_t value, int size)
{
	struct card *card = (struct card *)pci;

	if (at < WINDOW) {
		pci_default_write_config(pci, at, value, size);
		return;
	}
	for (; size--; value >>= 8) {
		if ((char)value == '\n')
			apply_setting(card);
		else
			g_strlcat(card->setting, (char[]){ (char)value, '\0' },
				  sizeof(card->setting));
	}
}
