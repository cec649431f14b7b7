# For `promtool test rules`.
rule_files:
  - ../../integrations/prometheus/bloomery.rules.yml
evaluation_interval: 1m

tests:
  - name: each cause of the alarm has its alert, for as long as it lasts
    interval: 1m
    input_series:
      - series: bloomery_alarm{name="users",cause="modelled"}
        values: 0 1 0 0 0
      - series: bloomery_alarm{name="users",cause="observed"}
        values: 0 0 1 0 0
      - series: bloomery_alarm{name="users",cause="repeats"}
        values: 0 0 0 1 0
    alert_rule_test:
      - {eval_time: 0m, alertname: BloomeryFilterOverfull}
      - eval_time: 1m
        alertname: BloomeryFilterOverfull
        exp_alerts:
          - exp_labels: {name: users, cause: modelled, severity: warning}
            exp_annotations:
              summary: Filter users is too full for its error rate
              description: Rebuild it with a larger capacity.
      - {eval_time: 1m, alertname: BloomeryErrorRateAboveLimit}
      - {eval_time: 2m, alertname: BloomeryFilterOverfull}
      - eval_time: 2m
        alertname: BloomeryErrorRateAboveLimit
        exp_alerts:
          - exp_labels: {name: users, cause: observed, severity: warning}
            exp_annotations:
              summary: Filter users lets more absent keys through than its limit allows
              description: >-
                Rebuild it. If it is not overfull, it holds keys that the store has lost, or
                somebody knows its seed.
      - eval_time: 3m
        alertname: BloomeryRepeatedFalsePositives
        exp_alerts:
          - exp_labels: {name: users, cause: repeats, severity: info}
            exp_annotations:
              summary: The same few absent keys get through filter users again and again
              description: Rebuild it with a new seed. More room would not help.
      - {eval_time: 4m, alertname: BloomeryRepeatedFalsePositives}

  - name: a high recent rate alerts only with enough checks, and not beside the monitor's alarm
    interval: 1m
    input_series:
      - {series: 'bloomery_false_positives_total{name="bad"}', values: 0+30x60}
      - {series: 'bloomery_negatives_total{name="bad"}', values: 0+970x60}
      - {series: 'bloomery_error_rate_limit{name="bad"}', values: 0.01+0x60}
      - {series: 'bloomery_alarm{name="bad",cause="observed"}', values: 0+0x60}

      - {series: 'bloomery_false_positives_total{name="at limit"}', values: 0+100x60}
      - {series: 'bloomery_negatives_total{name="at limit"}', values: 0+9900x60}
      - {series: 'bloomery_error_rate_limit{name="at limit"}', values: 0.01+0x60}

      - {series: 'bloomery_false_positives_total{name="quiet"}', values: 0+1x60}
      - {series: 'bloomery_negatives_total{name="quiet"}', values: 0+9x60}
      - {series: 'bloomery_error_rate_limit{name="quiet"}', values: 0.01+0x60}

      - {series: 'bloomery_false_positives_total{name="idle"}', values: 5+0x60}
      - {series: 'bloomery_negatives_total{name="idle"}', values: 5+0x60}
      - {series: 'bloomery_error_rate_limit{name="idle"}', values: 0.01+0x60}

      - {series: 'bloomery_false_positives_total{name="alarmed"}', values: 0+30x60}
      - {series: 'bloomery_negatives_total{name="alarmed"}', values: 0+970x60}
      - {series: 'bloomery_error_rate_limit{name="alarmed"}', values: 0.01+0x60}
      - {series: 'bloomery_alarm{name="alarmed",cause="observed"}', values: 1+0x60}
    alert_rule_test:
      - {eval_time: 15m, alertname: BloomeryRecentErrorRateHigh}
      - eval_time: 40m
        alertname: BloomeryRecentErrorRateHigh
        exp_alerts:
          - exp_labels: {name: bad, severity: warning}
            exp_annotations:
              summary: Filter bad let 3% of absent keys through in the last 15 minutes
              description: Run `bloomery audit` on it, or rebuild it.
    promql_expr_test:
      - expr: bloomery:observed_error_rate:ratio15m{name="idle"}
        eval_time: 40m
        exp_samples: []
