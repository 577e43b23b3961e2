// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/parse.h"
#include "base/text.h"
#include "common/source.h"
#include "host/locate.h"
#include "iommu/log.h"
#include "iommu/print.h"
#include "machine/collect/collect.h"
#include "machine/model/iommu.h"

enum {
	OPTION_FROM = OPTION_OWN,
	OPTION_EXAMPLE,
	OPTION_CAP,
	OPTION_ECAP,
	OPTION_LOG,
};

struct request {
	struct source source;
	const char *log;
	struct iommu_unit given; /* by --cap and --ecap */
	struct output output;
	struct arena arena;
};

static void request_release(struct request *request)
{
	source_release(&request->source);
	output_release(&request->output);
	arena_release(&request->arena);
}

static int option_register(const char *option, char *text, struct iommu_unit *unit,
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

static int parse_options(const struct command *command, int argc, char **argv,
			 struct request *request)
{
	static const struct option options[] = {
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "example", required_argument, NULL, OPTION_EXAMPLE },
		{ "cap", required_argument, NULL, OPTION_CAP },
		{ "ecap", required_argument, NULL, OPTION_ECAP },
		{ "log", required_argument, NULL, OPTION_LOG },
		{ 0 },
	};
	int option, status = 0;
	bool of_machine;

	while (!status && (option = next_option(command, argc, argv, "", options,
						&request->output)) != OPTION_END) {
		if (option == OPTION_FROM)
			request->source.from = optarg;
		else if (option == OPTION_EXAMPLE)
			request->source.example = optarg;
		else if (option == OPTION_LOG)
			request->log = optarg;
		else if (option == OPTION_CAP)
			status = option_register("--cap", optarg, &request->given, INTEL_CAP);
		else if (option == OPTION_ECAP)
			status = option_register("--ecap", optarg, &request->given, INTEL_ECAP);
		else
			status = STATUS_USAGE;
	}
	of_machine = request->source.from || request->source.example || optind < argc;
	if (!status && of_machine + !!request->log + (request->given.vendor == IOMMU_INTEL) > 1)
		return fail_usage(
			command,
			"give one input: a machine and its devices, --log, or --cap and --ecap");
	return status;
}

static int read_log(struct request *request, struct iommu_state *state)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct error error;

	if (file_read(request->log, IOMMU_LOG_LIMIT, &text, &error))
		return fail(STATUS_USAGE, "%s", error.text);
	if (iommu_parse_log(&text, &request->arena, state, &error))
		return fail(STATUS_USAGE, "%s: %s",
			    streq(request->log, "-") ? "standard input" : request->log, error.text);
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

static void show_once(struct request *request, struct iommu_state *state,
		      struct iommu_device *device)
{
	array_for_each_pointer(shown, &state->devices)
		if (shown == device)
			return;
	*array_push(&request->arena, &state->devices) = device;
}

static int read_machine(struct request *request, char *const *names, int count,
			struct iommu_state *state)
{
	struct source *source = &request->source;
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
		show_once(request, state,
			  collect_iommu_device(source->host, source->machine, address));
	}
	state->has_devices = true;
	state->units = source->machine->iommu->units;
	if (!count)
		state->devices = source->machine->iommu->devices;
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	CLEANUP(request_release) struct request request = { 0 };
	AUTO_JSON struct json_object *document = NULL;
	struct iommu_state state = { 0 };
	int status = parse_options(command, argc, argv, &request);

	if (status)
		return status;
	if (request.log)
		status = read_log(&request, &state);
	else if (request.given.vendor == IOMMU_INTEL)
		*array_push(&request.arena, &state.units) = &request.given;
	else
		status = read_machine(&request, argv + optind, argc - optind, &state);
	status = status ?: output_open(&request.output, stdout);
	if (status)
		return status;
	if (request.output.format == FORMAT_JSON) {
		document = iommu_json(&state);
		json_print(request.output.stream, document);
	} else {
		render_iommu(request.output.stream, &state);
	}
	return output_commit(&request.output);
}

const struct command command_iommu = {
	.name = "iommu",
	.summary = "Explain how DMA is translated, and decode IOMMU registers",
	.usage = "[DEVICE...] [OPTION...]",
	.help = SOURCE_HELP
	"      --log FILE        read dmesg, a mail or a sysfs listing instead; - is standard input\n"
	"      --cap HEX         decode this Intel capability register instead\n"
	"      --ecap HEX        and this extended one\n",
	.run = run,
};
