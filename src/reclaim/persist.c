// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/persist.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/text.h"
#include "reclaim/store.h"

#define UNIT_NAME "rdmacost-reclaim.service"
#define UNIT_FOLDER "/etc/systemd/system"
#define RULES_FOLDER "/etc/udev/rules.d"
#define UNIT_PATH UNIT_FOLDER "/" UNIT_NAME
#define RULES_PATH RULES_FOLDER "/90-rdmacost.rules"
#define BANNER "# Written by rdmacost reclaim. `rdmacost restore --all` removes it.\n"
/* SYSTEMD_WANTS would fire for a device's first event alone. */
#define START_UNIT "RUN+=\"/bin/systemctl --no-block start " UNIT_NAME "\"\n"

static void format_rule(const struct parking *entry, struct buffer *rules)
{
	unsigned vendor = entry->vendor_id, device = entry->device_id;
	AUTO_BUFFER struct buffer lines = { 0 };

	if (!entry->pci)
		buffer_puts(&lines, "SUBSYSTEM==\"auxiliary\", DRIVER==\"?*\", " START_UNIT
				    "SUBSYSTEM==\"infiniband\", " START_UNIT);
	else
		buffer_printf(&lines,
			      "SUBSYSTEM==\"pci|auxiliary\", DRIVER==\"?*\", "
			      "ATTRS{vendor}==\"0x%04x\", ATTRS{device}==\"0x%04x\", " START_UNIT
			      "SUBSYSTEM==\"infiniband\", "
			      "ATTRS{vendor}==\"0x%04x\", ATTRS{device}==\"0x%04x\", " START_UNIT,
			      vendor, device, vendor, device);
	if (!strstr(rules->data, lines.data))
		buffer_puts(rules, lines.data);
}

static void format_rules(const struct parkings *entries, struct buffer *rules)
{
	buffer_puts(rules, BANNER "# A driver that was loaded before udev gives add, but no bind.\n"
				  "ACTION!=\"add|bind\", GOTO=\"rdmacost_end\"\n");
	array_for_each_pointer(entry, entries)
		format_rule(entry, rules);
	buffer_puts(rules, "LABEL=\"rdmacost_end\"\n");
}

/* Its path as a unit file spells it, less the quotes. */
static int find_program(struct buffer *word, struct error *error)
{
	AUTO_FREE char *path = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *printable = NULL;

	if (!path)
		return error_errno(error, -errno, "cannot find this program's own path");
	printable = text_printable(path);
	if (strpbrk(printable, "\"'\\$*?["))
		return error_set(error, -EINVAL,
				 "systemd cannot start %s: install it under a plainer path", path);
	for (const char *at = path; *at; at++)
		buffer_printf(word, "%s%c", *at == '%' ? "%" : "", *at);
	return 0;
}

/* In an image `program` is NULL, and systemd looks the name up. */
static void format_unit(const char *program, struct buffer *unit)
{
	buffer_puts(unit, BANNER "[Unit]\n"
				 "Description=Park unused RDMA functions\n"
				 "Documentation=man:rdmacost-reclaim(1)\n"
				 "ConditionKernelCommandLine=!rdmacost=off\n");
	/* The unit outlives the package. */
	if (program)
		buffer_printf(unit, "ConditionFileIsExecutable=%s\n", program);
	buffer_puts(unit,
		    "# The guards must see the network and the storage as they will be used.\n"
		    "Wants=network-online.target\n"
		    "After=network.target network-online.target remote-fs.target\n"
		    "RequiresMountsFor=" LIB_FOLDER "\n"
		    "StartLimitIntervalSec=0\n"
		    "\n"
		    "[Service]\n"
		    "Type=oneshot\n");
	buffer_printf(unit, program ? "ExecStart=\"%s\"" : "ExecStart=%s", program ?: "rdmacost");
	buffer_puts(unit, " reclaim --boot\nKillMode=mixed\n");
}

int persist_check(struct error *error)
{
	static const char *const folders[] = { ETC_FOLDER, UNIT_FOLDER, RULES_FOLDER };
	AUTO_BUFFER struct buffer program = { 0 };
	int err = find_program(&program, error);

	for (size_t i = 0; !err && i < ARRAY_SIZE(folders); i++)
		err = store_check_folder(folders[i], error);
	return err;
}

void persist_add(struct arena *arena, struct parkings *entries, struct parking *entry)
{
	const struct parking *old = parkings_find(entries, entry);

	if (old) {
		entry->comments = old->comments;
		entry->remark = old->remark;
	}
	parkings_remove(entries, old);
	*array_push(arena, entries) = entry;
}

void persist_add_steps(struct plan *plan, enum result result, uint64_t link_wait_ms,
		       struct parkings *entries)
{
	array_for_each(step, &plan->steps) {
		struct parking *entry;

		if (step->result != result || !step->before->driver)
			continue;
		entry = arena_new(&plan->arena, struct parking);
		*entry = *step->before;
		entry->allowed = step->allowed;
		entry->link_wait_ms = entry->action == PARKED_FUNCTION ? link_wait_ms : 0;
		persist_add(&plan->arena, entries, entry);
		if (!entry->mac && !entry->guid)
			plan_add_line(
				plan, &step->notes,
				"With no MAC or GUID known, it is matched by its PCI address.");
	}
}

static void tell_daemon(const char *running, const char *program, const char *verb,
			const char *option)
{
	char *argv[] = { (char *)program, (char *)verb, (char *)option, NULL };
	pid_t child;

	/* Both also notice new files by themselves, only later. */
	if (!access(running, F_OK) && !posix_spawnp(&child, program, NULL, NULL, argv, environ))
		waitpid(child, NULL, 0);
}

static void warn_of_weak_spots(struct plan *plan, const char *path)
{
	static const char *const fleeting[] = { "/tmp/", "/var/tmp/", "/dev/shm/", "/run/" };
	struct stat program;

	for (size_t i = 0; i < ARRAY_SIZE(fleeting); i++)
		if (starts_with(path, fleeting[i]))
			plan_add_line(
				plan, &plan->notes,
				"Warning: the unit runs %s, which may be gone after a reboot. Install it, and run --persist again.",
				path);
	if (access("/run/systemd/system", F_OK))
		plan_add_line(
			plan, &plan->notes,
			"systemd is not running here. Have your init run `rdmacost reclaim --boot`.");
	if (!stat("/proc/self/exe", &program) && program.st_uid)
		plan_add_line(
			plan, &plan->notes,
			"Root will run this program at each boot, yet does not own it. Install it, "
			"and run --persist again.");
}

static int write_files(struct plan *plan, const char *root, const struct parkings *entries,
		       struct error *error)
{
	AUTO_BUFFER struct buffer program = { 0 };
	AUTO_BUFFER struct buffer unit = { 0 };
	AUTO_BUFFER struct buffer rules = { 0 };
	int err = *root ? 0 : find_program(&program, error);

	if (err)
		return err;
	format_unit(program.data, &unit);
	format_rules(entries, &rules);
	/* The list comes last: without it the other two do nothing. */
	err = store_file(root, UNIT_PATH, &unit, error)		  ?:
		      store_file(root, RULES_PATH, &rules, error) ?:
		      state_save(root, STATE_PARKED, entries, error);
	if (err)
		return err;
	plan_add_line(plan, &plan->files, "%s%s", root, state_path(STATE_PARKED));
	plan_add_line(plan, &plan->files, "%s%s", root, RULES_PATH);
	plan_add_line(plan, &plan->files, "%s%s", root, UNIT_PATH);
	if (!*root && plan->persistent)
		warn_of_weak_spots(plan, program.data);
	return 0;
}

static int remove_files(struct plan *plan, struct error *error)
{
	const char *const paths[] = { state_path(STATE_PARKED), RULES_PATH, UNIT_PATH };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		int err;

		if (access(paths[i], F_OK) && errno == ENOENT)
			continue;
		err = store_remove_file(paths[i], error);
		if (err)
			return err;
		plan_add_line(plan, &plan->removed, "%s", paths[i]);
		plan_add_line(plan, &plan->notes, "Removed %s.", paths[i]);
	}
	return 0;
}

int persist_write(struct plan *plan, const char *root, const struct parkings *entries,
		  struct error *error)
{
	bool changes = entries->count || !access(UNIT_PATH, F_OK);
	int err = entries->count ? write_files(plan, root, entries, error) :
		  *root		 ? 0 :
				   remove_files(plan, error);

	if (!err && !*root && changes) {
		tell_daemon("/run/systemd/system", "systemctl", "daemon-reload", NULL);
		tell_daemon("/run/udev/control", "udevadm", "control", "--reload");
	}
	return err;
}

int persist_blacklist(struct plan *plan, const char *root, const char *module, struct error *error)
{
	AUTO_FREE char *path = xasprintf("/etc/modprobe.d/rdmacost-%s.conf", module);
	AUTO_BUFFER struct buffer text = { 0 };
	int err;

	if (!is_driver_name(module))
		return error_set(error, -EINVAL, "'%s' is not the name of a module", module);
	/* The first line stops loading by alias, and the second by name. */
	buffer_printf(&text,
		      "# Written by rdmacost reclaim. Rebuild the initramfs after a change.\n"
		      "blacklist %s\n"
		      "install %s /bin/false\n",
		      module, module);
	err = store_file(root, path, &text, error);
	if (!err)
		plan_add_line(plan, &plan->files, "%s%s", root, path);
	return err;
}
