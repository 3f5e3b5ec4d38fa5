# The chart puts the labels of its Service in each selector.
groups:
  - name: strew
    rules:
      - alert: StrewHasNoLeader
        expr: absent(strew_leader{TARGET} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of strew is leading, so nothing is reconciled.
      - alert: StrewHoldsDeletions
        expr: strew_deletions_held{TARGET} > 0
        labels: {severity: warning}
        annotations:
          summary: >-
            The brake holds {{ $value }} deletions of {{ $labels.kind }}
            {{ $labels.exported_namespace }}/{{ $labels.name }}. Its status says how to release them.
      - alert: StrewModuleCannotLoad
        expr: strew_module_load_failed{TARGET} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            The latest version of module {{ $labels.module }} is bad. After a restart, its parents
            will fail.
      - alert: StrewKeepsFailing
        expr: increase(controller_runtime_reconcile_errors_total{TARGET}[15m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.controller }} controller has had failures for half an hour.
      - alert: StrewRolloutFailed
        expr: strew_rollout_phase{TARGET, phase=~"Halted|RolledBack"} == 1
        labels: {severity: warning}
        annotations:
          summary: >-
            The rollout of {{ $labels.kind }} {{ $labels.exported_namespace }}/{{ $labels.name }} is
            {{ $labels.phase }}. `strew rollout status` says why.
      - alert: StrewRolloutStuck
        expr: >-
          strew_rollout_phase{TARGET, phase=~"Progressing|Blocked"} == 1
          and ignoring (phase) time() - strew_rollout_changed_timestamp_seconds > 7200
          unless ignoring (phase) strew_frozen
        labels: {severity: warning}
        annotations:
          summary: >-
            The rollout of {{ $labels.kind }} {{ $labels.exported_namespace }}/{{ $labels.name }} has
            been {{ $labels.phase }} at one wave for two hours. `strew rollout status` says what it waits for.
      - alert: StrewPromotionFailed
        expr: >-
          strew_promotions_total{TARGET, phase=~"Failed|Errored"} > 0
          unless strew_promotions_total == strew_promotions_total offset 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            A Promotion to {{ $labels.project }}/{{ $labels.stage }} is {{ $labels.phase }}.
            `strew history` says why.
      - alert: StrewStageUnhealthy
        expr: strew_stage_health{TARGET, health="Unhealthy"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Stage {{ $labels.project }}/{{ $labels.stage }} is unhealthy.
      - alert: StrewVerificationFailed
        expr: strew_stage_verification_failed{TARGET} == 1
        labels: {severity: warning}
        annotations:
          summary: The Freight in {{ $labels.project }}/{{ $labels.stage }} has failed its verification.
      - alert: StrewWarehouseFailing
        expr: strew_warehouse_failing{TARGET} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            Warehouse {{ $labels.project }}/{{ $labels.warehouse }} can make no Freight. `strew status`
            says why.
