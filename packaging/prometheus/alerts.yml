# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
groups:
  - name: rdmacost
    rules:
      # The drivers' live figures. A stored measurement never moves, so it cannot show growth.
      - record: function:rdmacost_live_bytes:sum
        expr: >-
          sum without (part) (rdmacost_function_memory_part_bytes{method=~"counter|driver-tables"})

      # The same, less what a PF holds for functions whose processes it cannot see.
      - record: function:rdmacost_own_bytes:sum
        expr: >-
          sum without (part) (rdmacost_function_memory_part_bytes{
          method=~"counter|driver-tables", part!~"vfs|sfs|ec_vfs|host_pf|spfs"})

      # A job that starts is one step. A leak rises in every hour.
      - alert: RdmaMemoryGrowing
        expr: >-
          function:rdmacost_live_bytes:sum - function:rdmacost_live_bytes:sum offset 3h > 256 * 2^20
          and function:rdmacost_live_bytes:sum > function:rdmacost_live_bytes:sum offset 1h
          and function:rdmacost_live_bytes:sum offset 1h > function:rdmacost_live_bytes:sum offset 2h
          and function:rdmacost_live_bytes:sum offset 2h > function:rdmacost_live_bytes:sum offset 3h
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.function }} on {{ $labels.instance }} grew in each of the last three hours,
            by {{ $value | humanize1024 }}B in all.
          description: Run 'rdmacost watch' there to see who grows with it.

      # The same test. QPs and regions leak long before their bytes show, and on any driver.
      - alert: RdmaObjectsLeaking
        expr: >-
          rdmacost_device_objects{kind=~"qp|mr"} - rdmacost_device_objects offset 3h > 1000
          and rdmacost_device_objects > rdmacost_device_objects offset 1h
          and rdmacost_device_objects offset 1h > rdmacost_device_objects offset 2h
          and rdmacost_device_objects offset 2h > rdmacost_device_objects offset 3h
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: >-
            The {{ $labels.kind }} count of {{ $labels.device }} on {{ $labels.instance }} rose in
            each of the last three hours, by {{ $value }} in all.
          description: Run 'rdmacost who' there to see whose they are.

      # A fast leak gets here before three hours have passed.
      - alert: RdmaObjectsNearLimit
        expr: rdmacost_device_objects / (rdmacost_device_objects_limit > 0) > 0.8
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.device }} on {{ $labels.instance }} is at {{ $value | humanizePercentage }}
            of its {{ $labels.kind }} limit.
          description: Run 'rdmacost who' there to see whose they are.

      # By the function's own history, which catches less memory than the report's finding can.
      - alert: RdmaPagesLeftBehind
        expr: >-
          function:rdmacost_own_bytes:sum - min_over_time(function:rdmacost_own_bytes:sum[7d]) > 256 * 2^20
          and ignoring (method) rdmacost_function_rdma_processes == 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.function }} on {{ $labels.instance }} holds {{ $value | humanize1024 }}B
            over its low of the week, with no process.
          description: Run 'rdmacost' there. It names any kernel user, such as an NFS mount.

      # Needs no history, so it also fires on a host that was already in trouble.
      - alert: RdmaCriticalFinding
        expr: rdmacost_findings{severity="critical"} > 0
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has the finding {{ $labels.id }}."
          description: Run 'rdmacost' there for the cause and the fix.

      - alert: RdmaParkedFunctionCameBack
        expr: rdmacost_function_came_back == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.function }} on {{ $labels.instance }} was parked, but is bound again."
          description: Run 'rdmacost reclaim' again, or 'rdmacost restore' to forget that it was parked.

      # node_exporter serves an old file for ever, which would silence the rules above.
      - alert: RdmaMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?rdmacost[.]prom"} > 20 * 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "rdmacost on {{ $labels.instance }} has written no metrics for over 20 minutes."
          description: See 'systemctl status rdmacost-metrics.service' there.
