apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: refgate
  namespace: refgate-system
spec:
  groups:
    - name: refgate
      rules:
        - alert: RefgateDown
          expr: absent(up{job="refgate"} == 1)
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: No replica answers, so checked writes are refused and gates stay shut.
        - alert: RefgateWebhookFailing
          expr: sum(rate(apiserver_admission_webhook_rejection_count{name=~".*refgate.dev|vworkload.*.kb.io", error_type="calling_webhook_error"}[5m])) > 0
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: The API server cannot call the webhook, and refuses the writes that it would check.
        - alert: RefgateAdmissionSlow
          expr: histogram_quantile(0.99, sum by (le) (rate(refgate_admission_seconds_bucket[5m]))) > 1
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: Some admissions take more than a second.
        - alert: RefgateCertificateExpiring
          expr: min(refgate_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
          for: 1h
          labels: { severity: warning }
          annotations:
            summary: The serving certificate expires within a week.
        - alert: RefgateNoLeader
          expr: max by (lease) (refgate_leader) == 0
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: No replica holds {{ $labels.lease }}, so its controllers stand still.
        - alert: RefgateWatchStale
          expr: max by (resource) (refgate_watch_staleness_seconds) > 300
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: A watch of {{ $labels.resource }} has heard nothing for five minutes.
        - alert: RefgateRetrying
          expr: sum by (queue) (rate(refgate_queue_retries_total[5m])) > 0.05
          for: 30m
          labels: { severity: warning }
          annotations:
            summary: Work in the queue {{ $labels.queue }} keeps failing. The log names the objects.
        - alert: RefgateCellNotLive
          expr: max by (project, cell) (refgate_cell_live) == 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: The cell {{ $labels.cell }} is unreachable or sends no heartbeat.
        - alert: RefgateDataAwaited
          expr: sum by (namespace) (compute_referenced_data_companions_expected - compute_referenced_data_companions_present) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: Pods in {{ $labels.namespace }} wait for their data. `refgate explain` says why.
