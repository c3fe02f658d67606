# For "promtool test rules".
rule_files: [sapwood.rules.yml]
tests:
  - name: a disk on two paths warns at 85%, and is held at its limit later
    interval: 1m
    input_series:
      - {series: 'node_disk_reads_completed_total{instance="a",device="sdc"}', values: 0+6000x10 85500+25500x9 345000+30000x9}
      - {series: 'node_disk_writes_completed_total{instance="a",device="sdd"}', values: 0+6000x10 85500+25500x9 345000+30000x9}
      - {series: 'node_disk_reads_completed_total{instance="b",device="sdc"}', values: 0+600000x30}
      - {series: 'sapwood_disk_limit_requests_per_second{instance="a",host="db",device="sdc",disk="sdc",mounts="/log",limit="disk-iops"}', values: 1000x30}
      - {series: 'sapwood_disk_limit_requests_per_second{instance="a",host="db",device="sdd",disk="sdc",mounts="/log",limit="disk-iops"}', values: 1000x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: SapwoodDiskNearLimit}
      - eval_time: 19m
        alertname: SapwoodDiskNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, host: db, disk: sdc, mounts: /log, limit: disk-iops}
            exp_annotations: {summary: "db: sdc under /log uses 85% of disk-iops"}
      - {eval_time: 19m, alertname: SapwoodAtLimit}
      - eval_time: 29m
        alertname: SapwoodAtLimit
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, host: db, disk: sdc, mounts: /log, limit: disk-iops}
            exp_annotations: {summary: "db: /log is held at disk-iops"}

  - name: the VM's limit counts each disk by its weight, and no logical volume
    interval: 1m
    input_series:
      - {series: 'node_disk_read_bytes_total{instance="a",device="sdc"}', values: 0+3600x10}
      - {series: 'node_disk_written_bytes_total{instance="a",device="sdd"}', values: 0+3600x10}
      - {series: 'node_disk_read_bytes_total{instance="a",device="dm-0"}', values: 0+3600x10}
      - {series: 'sapwood_vm_limit_weight{instance="a",device="sdc",direction="read",limit="vm-uncached-throughput"}', values: 1x10}
      - {series: 'sapwood_vm_limit_weight{instance="a",device="sdd",direction="write",limit="vm-uncached-throughput"}', values: 0.5x10}
      - {series: 'sapwood_vm_limit_bytes_per_second{instance="a",host="db",size="E8",limit="vm-uncached-throughput"}', values: 100x10}
    alert_rule_test:
      - eval_time: 9m
        alertname: SapwoodVMNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, host: db, size: E8, limit: vm-uncached-throughput}
            exp_annotations: {summary: "db: the disks together use 90% of vm-uncached-throughput of E8"}

  - name: limits from before a restart are stale
    interval: 1m
    input_series:
      - {series: 'sapwood_collected_timestamp_seconds{instance="a",host="db"}', values: 60x60}
      - {series: 'node_boot_time_seconds{instance="a"}', values: 0x10 600x50}
    alert_rule_test:
      - {eval_time: 35m, alertname: SapwoodLimitsStale}
      - eval_time: 45m
        alertname: SapwoodLimitsStale
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, host: db}
            exp_annotations: {summary: "db: the limits are older than a day or than the last restart; run sapwood check again"}
