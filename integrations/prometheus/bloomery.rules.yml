# Alert rules for Bloomery's metrics. Name this file under `rule_files` in prometheus.yml.
groups:
  - name: bloomery
    rules:
      - record: bloomery:false_positives:increase15m
        expr: increase(bloomery_false_positives_total[15m])

      - record: bloomery:observed_error_rate:ratio15m
        expr: |
          bloomery:false_positives:increase15m
            / (bloomery:false_positives:increase15m + increase(bloomery_negatives_total[15m]) > 0)

      # The monitor's own tests need no `for`: they are sure before they raise, and do not flap.
      - alert: BloomeryFilterOverfull
        expr: bloomery_alarm{cause="modelled"} == 1
        labels:
          severity: warning
        annotations:
          summary: "Filter {{ $labels.name }} is too full for its error rate"
          description: Rebuild it with a larger capacity.

      - alert: BloomeryErrorRateAboveLimit
        expr: bloomery_alarm{cause="observed"} == 1
        labels:
          severity: warning
        annotations:
          summary: "Filter {{ $labels.name }} lets more absent keys through than its limit allows"
          description: >-
            Rebuild it. If it is not overfull, it holds keys that the store has lost, or somebody
            knows its seed.

      - alert: BloomeryRepeatedFalsePositives
        expr: bloomery_alarm{cause="repeats"} == 1
        labels:
          severity: info
        annotations:
          summary: "The same few absent keys get through filter {{ $labels.name }} again and again"
          description: Rebuild it with a new seed. More room would not help.

      # A monitor forgets its evidence when its process restarts, and Prometheus does not. From 100
      # false positives up, half as many again as the limit allows are four standard deviations.
      - alert: BloomeryRecentErrorRateHigh
        expr: |
          bloomery:observed_error_rate:ratio15m > 1.5 * bloomery_error_rate_limit
            and bloomery:false_positives:increase15m >= 100
            unless ignoring (cause) bloomery_alarm == 1
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: >-
            Filter {{ $labels.name }} let {{ $value | humanizePercentage }} of absent keys through
            in the last 15 minutes
          description: Run `bloomery audit` on it, or rebuild it.
