# Prometheus rules that watch FabricOps itself. They expect the scrape job to be named fabricops.
groups:
  - name: fabricops
    rules:
      - alert: FabricOpsCannotUndo
        expr: fabricops_can_undo == 0 or absent(up{job="fabricops"} == 1)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: FabricOps is down, or may not undo a fault. Look at its live runs.
      - alert: FabricOpsBulkWorkerDown
        expr: fabricops_part_up{part="bulk"} == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: No bulk worker answers, so analyses and probes wait.
      - alert: FabricOpsLacksASecondReconciler
        expr: fabricops_reconcilers < 2
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: If one more process stops, nothing undoes what is overdue.
      - alert: FabricOpsDutyStalled
        expr: fabricops_duty_stalled > 0
        labels: {severity: ticket}
        annotations:
          summary: "The reconciler's duty {{ $labels.duty }} hangs or keeps failing. Its log says why."
  - name: fabrics
    rules:
      - alert: FabricUnderItsFloor
        expr: fabricops_under_floor > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "Faults have put {{ $labels.fabric }} under its floor. Its History says which."
      - alert: FabricReserveUsedUp
        expr: fabricops_reserve_used_up > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.fabric }} cannot lose one more spine or core switch."
      - alert: FabricHasASinglePointOfFailure
        expr: fabricops_single_points_of_failure > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Faults have left {{ $labels.fabric }} a single point of failure. Its History says where."
      - alert: FabricStateInDoubt
        expr: fabricops_state_in_doubt > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "The state of {{ $labels.fabric }} is not known to be true, so real changes wait."
      - alert: FabricCapacityUnknown
        # NaN passes no comparison.
        expr: fabricops_state_in_doubt == 0 unless fabricops_capacity_left_ratio >= 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "The capacity of {{ $labels.fabric }} is unknown: a link has no rate, its routing is not stated, or no bulk worker answers."
      - alert: FabricSourceDown
        expr: fabricops_source_up == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "The source {{ $labels.source }} of {{ $labels.fabric }} fails or is overdue."
      - alert: FabricSourceLongSilent
        # Age alone would fire for a source that is read once a day.
        expr: fabricops_source_age_seconds > 3600 and fabricops_source_up == 0
        for: 30m
        labels: {severity: page}
        annotations:
          summary: "Nothing good has come from the source {{ $labels.source }} of {{ $labels.fabric }} for {{ $value | humanizeDuration }}."
