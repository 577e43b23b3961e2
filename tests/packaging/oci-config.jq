# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# From a DaemonSet to the config.json that a kubelet and its runtime would give runc, on cgroup v2.
#   $without  the names to leave out: hostPID, hostNetwork, a capability or a mount's path
#   $seccomp  the runtime's default profile, slurped
# The guest's /usr and /build stand for the image.

def given: . as $name | any($without[]; . == $name) | not;

def bind($source; $destination; $options):
  { $source, $destination, type: "bind", options: (["rbind", "rprivate"] + $options) };

def default_seccomp($capabilities):
  def held: IN($capabilities[]);
  $seccomp[0] | { defaultAction, defaultErrnoRet, syscalls: [.syscalls[]
    | select(all(.includes.caps[]?; held) and (any(.excludes.caps[]?; held) | not))
    | select(.includes.arches // ["amd64"] | index("amd64"))
    | { names, action, args, errnoRet }] };

.spec.template.spec as $pod | $pod.containers[0] | .securityContext as $context
| if $context.privileged or $context.capabilities.drop != ["ALL"]
  then error("only what is added by name can be translated") else . end
| [$context.capabilities.add[] | "CAP_" + . | select(given)] as $capabilities
| {
  ociVersion: "1.0.2",
  root: { path: "/image", readonly: $context.readOnlyRootFilesystem },
  process: {
    args: (if $ARGS.positional == [] then .command else $ARGS.positional end),
    cwd: "/",
    env: ["PATH=/build:/usr/bin"],
    user: { uid: $context.runAsUser, gid: 0 },
    noNewPrivileges: ($context.allowPrivilegeEscalation == false),
    capabilities: { bounding: $capabilities, effective: $capabilities, permitted: $capabilities }
  },
  mounts: [
    { destination: "/proc", type: "proc", source: "proc" },
    { destination: "/dev", type: "tmpfs", source: "tmpfs" },
    { destination: "/sys", type: "sysfs", source: "sysfs", options: ["ro"] },
    { destination: "/sys/fs/cgroup", type: "cgroup", source: "cgroup", options: ["ro"] },
    bind("/usr"; "/usr"; ["ro"]),
    bind("/build"; "/build"; ["ro"]),
    (.volumeMounts[] | select(.mountPath | given) | .name as $name
      | bind($pod.volumes[] | select(.name == $name).hostPath.path; .mountPath;
        if .recursiveReadOnly then ["rro"] elif .readOnly then ["ro"] else [] end))
  ],
  linux: {
    cgroupsPath: "/kubepods/burstable/pod0a0a0a0a-0000-4000-8000-00000000000a/rdmacost",
    namespaces: [{ type: ("mount", "ipc", "cgroup",
      if $pod.hostPID and ("hostPID" | given) then empty else "pid" end,
      if $pod.hostNetwork and ("hostNetwork" | given) then empty else "network", "uts" end) }],
    resources: {
      devices: [{ allow: false, access: "rwm" }],
      memory: { limit: (.resources.limits.memory | rtrimstr("Mi") | tonumber * 1048576) }
    },
    seccomp: (if $context.seccompProfile.type == "RuntimeDefault"
      then default_seccomp($capabilities) else null end),
    maskedPaths: ["/proc/acpi", "/proc/interrupts", "/proc/kcore", "/proc/keys", "/proc/timer_list",
      "/sys/firmware"],
    readonlyPaths: ["/proc/bus", "/proc/fs", "/proc/irq", "/proc/sys", "/proc/sysrq-trigger"]
  }
}
