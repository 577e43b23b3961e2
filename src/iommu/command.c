// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/input.h"
#include "base/parse.h"
#include "base/text.h"
#include "common/source.h"
#include "host/locate.h"
#include "iommu/print.h"
#include "machine/collect/collect.h"
#include "machine/iommu/log.h"
#include "machine/model/iommu.h"

struct args {
	struct source source;
	const char *log;
	bool verbose;
	struct iommu_unit given; /* by --cap and --ecap */
	struct output output;
	struct arena arena;
};

static void release_args(struct args *args)
{
	source_release(&args->source);
	output_release(&args->output);
	arena_release(&args->arena);
}

static int take_register(const char *option, char *text, struct iommu_unit *unit,
			 enum iommu_register which)
{
	struct fact *word = &unit->registers[which];

	if (word->known)
		return fail(STATUS_USAGE, "%s was given twice: put several units in a --log",
			    option);
	if (parse_hex(trim(text), &word->value))
		return fail(STATUS_USAGE,
			    "%s takes a hexadecimal number of up to 64 bits, not '%s'", option,
			    text);
	if (word->value == UINT64_MAX)
		notice("%s is all ones, which is what a failed read of a register gives", option);
	word->known = true;
	unit->vendor = IOMMU_INTEL;
	return 0;
}

static int take_cap(void *unit, char *text)
{
	return take_register("--cap", text, unit, INTEL_CAP);
}

static int take_ecap(void *unit, char *text)
{
	return take_register("--ecap", text, unit, INTEL_ECAP);
}

static int parse_options(const struct command *command, int argc, char **argv, struct args *args)
{
	const struct option_row options[] = {
		SOURCE_OPTIONS(&args->source),
		{ "log", 0, "FILE",
		  "read dmesg, a mail or a sysfs listing instead; - is standard input",
		  .text = &args->log },
		{ "cap", 0, "HEX", "decode this Intel capability register instead",
		  .take = take_cap, &args->given },
		{ "ecap", 0, "HEX", "and this extended one", .take = take_ecap, &args->given },
		{ "verbose", 'v', NULL, "decode every field of the registers",
		  .set = &args->verbose },
		{ 0 },
	};
	int status = options_parse(command, options, &args->output, argc, argv);
	bool of_machine = args->source.from || args->source.example || optind < argc;
	if (!status && of_machine + !!args->log + (args->given.vendor == IOMMU_INTEL) > 1)
		return fail_usage(
			command,
			"give one input: a machine and its devices, --log, or --cap and --ecap");
	return status;
}

static int read_log(struct args *args, struct iommu_state *state)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct error error;

	if (input_read_path(args->log, IOMMU_LOG_LIMIT, &text, &error) ||
	    iommu_parse_log(&text, &args->arena, state, &error))
		return fail(STATUS_USAGE, "%s: %s", input_name(args->log), error.text);
	return 0;
}

/* A subfunction does its DMA as its parent. */
static char *locate(const struct source *source, const char *name)
{
	const struct function *function = machine_find(source->machine, name);

	if (function && !function->pci)
		function = function->parent;
	return function && function->pci ? xstrdup(function->pci) :
					   host_locate_pci(source->host, name);
}

static void show_once(struct args *args, struct iommu_state *state, struct iommu_device *device)
{
	array_for_each_pointer(shown, &state->devices)
		if (shown == device)
			return;
	*array_push(&args->arena, &state->devices) = device;
}

static int read_machine(struct args *args, char *const *names, int count, struct iommu_state *state)
{
	struct source *source = &args->source;
	int status = source_load(source);

	if (status)
		return status;
	for (int i = 0; i < count; i++) {
		AUTO_FREE char *address = locate(source, names[i]);

		if (!address)
			return fail(
				STATUS_USAGE,
				"no PCI function%s has the address, RDMA device, netdev or disk '%s'",
				host_is_live(source->host) ? "" : " in the capture", names[i]);
		show_once(args, state,
			  collect_iommu_device(source->host, source->machine, address));
	}
	state->has_devices = true;
	state->units = source->machine->iommu->units;
	state->default_domain = source->machine->iommu->default_domain;
	if (!count)
		state->devices = source->machine->iommu->devices;
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	CLEANUP(release_args) struct args args = { 0 };
	struct iommu_state state = { 0 };
	int status = parse_options(command, argc, argv, &args);

	if (status)
		return status;
	if (args.log)
		status = read_log(&args, &state);
	else if (args.given.vendor == IOMMU_INTEL)
		*array_push(&args.arena, &state.units) = &args.given;
	else
		status = read_machine(&args, argv + optind, argc - optind, &state);
	status = status ?: output_open(&args.output, stdout);
	if (status)
		return status;
	if (args.output.format == FORMAT_JSON)
		json_print(args.output.stream, iommu_json(&state));
	else
		render_iommu(args.output.stream, &state,
			     args.verbose || args.given.vendor == IOMMU_INTEL);
	return output_commit(&args.output);
}

const struct command command_iommu = {
	.name = "iommu",
	.summary = "Explain how DMA is translated, and decode IOMMU registers",
	.usage = "[DEVICE...] [OPTION...]",
	.run = run,
};
