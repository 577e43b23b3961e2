// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A cgroup has only ids. The kubelet puts the names beside them in those of its logs. */
#include "base/text.h"
#include "base/words.h"
#include "machine/collect/collector.h"

/* NAMESPACE_POD_UID. No name in Kubernetes has an underscore. */
static void read_pods(struct collector *collector, struct map *labels)
{
	AUTO_LISTING struct listing names = { 0 };

	collector_list(collector, &names, "/var/log/pods");
	array_for_each_pointer(name, &names) {
		struct strings words = strings_split(collector->arena, name, "_");

		if (words.count == 3)
			map_put(labels, words.items[2],
				arena_printf(collector->arena, "%s/%s", words.items[0],
					     words.items[1]));
	}
}

/* POD_NAMESPACE_CONTAINER-ID.log */
static void read_containers(struct collector *collector, struct map *labels)
{
	AUTO_LISTING struct listing names = { 0 };

	collector_list(collector, &names, "/var/log/containers");
	array_for_each_pointer(name, &names) {
		char *container = arena_strdup(collector->arena, strrchr(name, '_'));
		char *id = container ? strrchr(container, '-') : NULL;

		if (!id)
			continue;
		*id++ = '\0';
		map_put(labels, strsep(&id, "."), container + 1);
	}
}

static bool has_pod(const struct machine *machine)
{
	array_for_each_pointer(process, &machine->processes)
		if (process->job.kind == JOB_POD)
			return true;
	return false;
}

void collect_pod_names(struct collector *collector)
{
	CLEANUP(map_release) struct map labels = { 0 };

	if (!has_pod(collector->machine))
		return;
	read_pods(collector, &labels);
	read_containers(collector, &labels);
	array_for_each_pointer(process, &collector->machine->processes) {
		if (process->job.kind != JOB_POD)
			continue;
		process->job.label = map_get(&labels, process->job.id);
		process->job.part_label = map_get(&labels, process->job.part);
	}
}
