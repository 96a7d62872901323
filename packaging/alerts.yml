# Prometheus rules, for a job named tallystick.
groups:
  - name: tallystick
    rules:
      - alert: TallystickIntegrityViolation
        expr: tallystick_violations_total > 0
        labels: {severity: critical}
        annotations: {summary: "A verifier on {{ $labels.instance }} has caught its host. Follow 'After an alarm' in the manual."}
      - alert: TallystickDown
        expr: up{job="tallystick"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer. If it exited with 3, it refused its data at the start."}
      - alert: TallystickShardNotReady
        expr: tallystick_shard_ready == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Shard {{ $labels.shard }} is not served, or its replica on {{ $labels.instance }} is behind."}
      - alert: TallystickResultsNotFinal
        expr: tallystick_verification_lag_seconds > 30
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "Shard {{ $labels.shard }} is not certifying its results. Check the counter's members."}
      - alert: TallystickPartsInDoubt
        expr: tallystick_parts_in_doubt > 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "Shard {{ $labels.shard }} has keys locked by a transaction whose decider does not answer. Check the higher shards."}
      - alert: TallystickCheckpointsFailing
        expr: tallystick_log_since_checkpoint_bytes > 2 * tallystick_checkpoint_bytes + 2e9
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The log of shard {{ $labels.shard }} keeps growing. Check the disk of {{ $labels.instance }}."}
