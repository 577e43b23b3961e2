# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Writes rdmacost's metrics for node_exporter's textfile collector, on each node, every five minutes.
# Set the image, and the path of the volume "textfile". docs/schedulers.md has the rest.
#
# It is not privileged and has no device, but whoever may run a command in it can become root on
# the node. Its namespace needs the label pod-security.kubernetes.io/enforce=privileged.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdmacost
  labels:
    app.kubernetes.io/name: rdmacost
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rdmacost
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rdmacost
    spec:
      hostPID: true # who owns each object, and the host's mounts
      hostNetwork: true # the netdevs, their addresses and routes
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists # GPU nodes are often tainted
      containers:
        - name: rdmacost
          image: rdmacost:0.1.0 # from packaging/Containerfile
          command:
            - sh
            - -c
            - |
              while :; do
                timeout -k 5 120 rdmacost report --format prometheus --write /textfile/rdmacost.prom
                sleep 300
              done
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 256Mi
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile:
              type: RuntimeDefault
            appArmorProfile:
              type: Unconfined # a runtime's own profile bars a look at any process outside it
            capabilities:
              drop:
                - ALL
              add:
                - DAC_OVERRIDE # other users' /proc/PID/fd, and node_exporter's folder
                - NET_ADMIN # netlink queries, such as for a namespace that no process is in
                - SYS_ADMIN # other network namespaces, pods' cgroups, BPF
                - SYS_PTRACE # other processes' open files and namespaces
          volumeMounts:
            - name: textfile
              mountPath: /textfile
            - name: kernel # debugfs, configfs and securityfs, whichever the node has mounted
              mountPath: /sys/kernel
              readOnly: true
              recursiveReadOnly: IfPossible
            - name: etc # the site's policy, and what stays parked
              mountPath: /etc/rdmacost
              readOnly: true
            - name: run # what is parked, and the lock of a reclaim
              mountPath: /run/rdmacost
              readOnly: true
            - name: lib # measurements
              mountPath: /var/lib/rdmacost
              readOnly: true
      volumes:
        - name: textfile
          hostPath:
            path: /var/lib/prometheus/node-exporter
            type: DirectoryOrCreate
        - name: kernel
          hostPath:
            path: /sys/kernel
            type: Directory
        - name: etc
          hostPath:
            path: /etc/rdmacost
            type: DirectoryOrCreate
        - name: run
          hostPath:
            path: /run/rdmacost
            type: DirectoryOrCreate
        - name: lib
          hostPath:
            path: /var/lib/rdmacost
            type: DirectoryOrCreate
