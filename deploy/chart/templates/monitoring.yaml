{{- if .Values.monitoring.prometheus }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "strew.metadata" . | nindent 2 }}
    {{- range $key, $value := .Values.monitoring.labels }}
    {{ $key }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "strew.labels" . | nindent 6 }}
  endpoints:
    - port: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "strew.metadata" . | nindent 2 }}
    {{- range $key, $value := .Values.monitoring.labels }}
    {{ $key }}: {{ quote $value }}
    {{- end }}
spec:
  {{- $target := printf "service=%q,namespace=%q" .Release.Name .Release.Namespace }}
  {{- .Files.Get "monitoring/alerts.yaml" | replace "TARGET" $target | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard
  namespace: {{ .Release.Namespace }}
  labels: {grafana_dashboard: "1"}
data:
  strew.json: {{ .Files.Get "monitoring/dashboard.yaml" | fromYaml | toJson | quote }}
{{- end }}
