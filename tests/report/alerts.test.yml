rule_files: [../../packaging/prometheus/alerts.yml]
evaluation_interval: 5m

tests:
  - name: a leak of 10 MiB a sample fires; a job's step, a slow creep and a steady function do not
    interval: 5m
    input_series:
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="leak", method="counter", part="own"}
        values: 104857600+10485760x60
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="step", method="counter", part="own"}
        values: 104857600x20 4294967296x40
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="creep", method="counter", part="own"}
        values: 104857600+4096x60
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="steady", method="counter", part="own"}
        values: 9437184000x60
    alert_rule_test:
      - {eval_time: 3h, alertname: RdmaMemoryGrowing, exp_alerts: []}
      - eval_time: 4h
        alertname: RdmaMemoryGrowing
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, function: leak, method: counter}
            exp_annotations:
              summary: leak on n1 grew in each of the last three hours, by 360MiB in all.
              description: Run 'rdmacost watch' there to see who grows with it.

  - name: leaking QPs and regions fire; a job's step, a slow creep, a sawtooth and other kinds do not
    interval: 5m
    input_series:
      - series: rdmacost_device_objects{instance="n1", device="leak", kind="qp"}
        values: 6001+250x60
      - series: rdmacost_device_objects{instance="n1", device="leak", kind="mr"}
        values: 10+50x60
      - series: rdmacost_device_objects{instance="n1", device="leak", kind="cq"}
        values: 6001+250x60
      - series: rdmacost_device_objects{instance="n1", device="step", kind="qp"}
        values: 1x20 22001x40
      - series: rdmacost_device_objects{instance="n1", device="creep", kind="qp"}
        values: 1+10x60
      - series: rdmacost_device_objects{instance="n1", device="jobs", kind="qp"}
        values: 1x14 4001x11 1x11 8001x21
    alert_rule_test:
      - {eval_time: 3h, alertname: RdmaObjectsLeaking, exp_alerts: []}
      - eval_time: 4h
        alertname: RdmaObjectsLeaking
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: leak, kind: qp}
            exp_annotations:
              summary: The qp count of leak on n1 rose in each of the last three hours, by 9000 in all.
              description: Run 'rdmacost who' there to see whose they are.
          - exp_labels: {severity: warning, instance: n1, device: leak, kind: mr}
            exp_annotations:
              summary: The mr count of leak on n1 rose in each of the last three hours, by 1800 in all.
              description: Run 'rdmacost who' there to see whose they are.

  - name: nine tenths of a limit fire; half of it, an unknown limit and one of zero do not
    interval: 5m
    input_series:
      - series: rdmacost_device_objects{instance="n1", device="full", kind="qp"}
        values: 900x6
      - series: rdmacost_device_objects_limit{instance="n1", device="full", kind="qp"}
        values: 1000x6
      - series: rdmacost_device_objects{instance="n1", device="half", kind="qp"}
        values: 500x6
      - series: rdmacost_device_objects_limit{instance="n1", device="half", kind="qp"}
        values: 1000x6
      - series: rdmacost_device_objects{instance="n1", device="old", kind="qp"}
        values: 900x6
      - series: rdmacost_device_objects{instance="n1", device="odd", kind="srq"}
        values: 2x6
      - series: rdmacost_device_objects_limit{instance="n1", device="odd", kind="srq"}
        values: 0x6
    alert_rule_test:
      - eval_time: 20m
        alertname: RdmaObjectsNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: full, kind: qp}
            exp_annotations:
              summary: full on n1 is at 90% of its qp limit.
              description: Run 'rdmacost who' there to see whose they are.

  - name: pages that outlive their job fire; returned, in use, held for VFs or of unknown use do not
    interval: 5m
    input_series:
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="left", method="counter", part="own"}
        values: 104857600x6 2252341248x30
      - series: rdmacost_function_rdma_processes{instance="n1", function="left"}
        values: 0x6 4x6 0x23
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="returned", method="counter", part="own"}
        values: 104857600x6 2252341248x8 104857600x21
      - series: rdmacost_function_rdma_processes{instance="n1", function="returned"}
        values: 0x6 4x6 0x23
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="running", method="counter", part="own"}
        values: 104857600x6 2252341248x30
      - series: rdmacost_function_rdma_processes{instance="n1", function="running"}
        values: 0x6 4x30
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="pf", method="counter", part="own"}
        values: 104857600x37
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="pf", method="counter", part="vfs"}
        values: 104857600x6 2252341248x30
      - series: rdmacost_function_rdma_processes{instance="n1", function="pf"}
        values: 0x37
      - series: rdmacost_function_memory_part_bytes{instance="n1", function="unseen", method="counter", part="own"}
        values: 104857600x6 2252341248x30
    alert_rule_test:
      - {eval_time: 90m, alertname: RdmaPagesLeftBehind, exp_alerts: []}
      - eval_time: 2h
        alertname: RdmaPagesLeftBehind
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, function: left, method: counter}
            exp_annotations:
              summary: left on n1 holds 2GiB over its low of the week, with no process.
              description: Run 'rdmacost' there. It names any kernel user, such as an NFS mount.

  - name: a critical finding fires, and a warning does not
    interval: 5m
    input_series:
      - series: rdmacost_findings{instance="n1", id="firmware-pages-left", severity="critical"}
        values: 1x6
      - series: rdmacost_findings{instance="n1", id="rdma-unused", severity="warning"}
        values: 1x6
    alert_rule_test:
      - eval_time: 20m
        alertname: RdmaCriticalFinding
        exp_alerts:
          - exp_labels: {severity: critical, instance: n1, id: firmware-pages-left}
            exp_annotations:
              summary: n1 has the finding firmware-pages-left.
              description: Run 'rdmacost' there for the cause and the fix.

  - name: a function that stays back fires; one that is parked again at boot does not
    interval: 5m
    input_series:
      - series: rdmacost_function_came_back{instance="n1", function="back"}
        values: 0 0 1x4
      - series: rdmacost_function_came_back{instance="n1", function="booting"}
        values: 0 0 1 0x3
    alert_rule_test:
      - {eval_time: 15m, alertname: RdmaParkedFunctionCameBack, exp_alerts: []}
      - eval_time: 25m
        alertname: RdmaParkedFunctionCameBack
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, function: back}
            exp_annotations:
              summary: back on n1 was parked, but is bound again.
              description: Run 'rdmacost reclaim' again, or 'rdmacost restore' to forget that it was parked.

  - name: an old file of ours fires; a fresh one and another program's do not
    interval: 5m
    input_series:
      - series: node_textfile_mtime_seconds{instance="n1", file="/x/rdmacost.prom"}
        values: 0x8
      - series: node_textfile_mtime_seconds{instance="n2", file="/x/rdmacost.prom"}
        values: 0+300x8
      - series: node_textfile_mtime_seconds{instance="n2", file="/x/apt.prom"}
        values: 0x8
    alert_rule_test:
      - eval_time: 35m
        alertname: RdmaMetricsStale
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, file: /x/rdmacost.prom}
            exp_annotations:
              summary: rdmacost on n1 has written no metrics for over 20 minutes.
              description: See 'systemctl status rdmacost-metrics.service' there.
