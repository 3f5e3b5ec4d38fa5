uid: strew
title: strew
schemaVersion: 39
time: {from: now-6h, to: now}
templating:
  list:
    - {name: source, label: Source, type: datasource, query: prometheus}
    - name: job
      label: Job
      type: query
      datasource: &source {type: prometheus, uid: $source}
      query: label_values(strew_leader, job)
      refresh: 1
panels:
  - title: Reconciles a second
    type: timeseries
    datasource: *source
    gridPos: {x: 0, y: 0, w: 12, h: 8}
    targets:
      - expr: sum by (controller, result) (rate(controller_runtime_reconcile_total{job="$job"}[$__rate_interval]))
        legendFormat: "{{controller}} {{result}}"
  - title: Writes a second
    type: timeseries
    datasource: *source
    gridPos: {x: 12, y: 0, w: 12, h: 8}
    targets:
      - expr: sum by (kind, verb, result) (rate(strew_writes_total{job="$job"}[$__rate_interval]))
        legendFormat: "{{verb}} {{kind}} {{result}}"
  - title: Work queued or running
    type: timeseries
    datasource: *source
    gridPos: {x: 0, y: 8, w: 12, h: 8}
    targets:
      - expr: sum by (controller) (strew_busy_units{job="$job"})
        legendFormat: "{{controller}}"
  - title: Deletions held
    type: timeseries
    datasource: *source
    gridPos: {x: 12, y: 8, w: 12, h: 8}
    targets:
      - expr: strew_deletions_held{job="$job"}
        legendFormat: "{{kind}} {{name}}"
  - title: Time in modules, in seconds a second
    type: timeseries
    datasource: *source
    gridPos: {x: 0, y: 16, w: 12, h: 8}
    targets:
      - expr: sum by (module) (rate(strew_module_seconds_total{job="$job"}[$__rate_interval]))
        legendFormat: "{{module}}"
  - title: Most memory of a module call
    type: timeseries
    datasource: *source
    gridPos: {x: 12, y: 16, w: 12, h: 8}
    fieldConfig: {defaults: {unit: bytes}, overrides: []}
    targets:
      - expr: max by (module) (strew_module_memory_bytes{job="$job"})
        legendFormat: "{{module}}"
  - title: Rollouts by phase
    type: timeseries
    datasource: *source
    gridPos: {x: 0, y: 24, w: 8, h: 8}
    targets:
      - expr: sum by (phase) (strew_rollout_phase{job="$job"})
        legendFormat: "{{phase}}"
  - title: Clusters and Applications in rollouts
    type: timeseries
    datasource: *source
    gridPos: {x: 8, y: 24, w: 8, h: 8}
    targets:
      - expr: sum by (state) (strew_rollout_members{job="$job"})
        legendFormat: "{{state}}"
  - title: Frozen parents
    type: timeseries
    datasource: *source
    gridPos: {x: 16, y: 24, w: 8, h: 8}
    targets:
      - expr: sum by (kind) (strew_frozen{job="$job"})
        legendFormat: "{{kind}}"
