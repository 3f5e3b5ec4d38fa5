{{- define "strew.labels" -}}
app.kubernetes.io/name: strew
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "strew.metadata" -}}
name: {{ .Release.Name }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "strew.labels" . | nindent 2 }}
{{- end }}

{{- define "strew.certificateSecret" -}}
{{ .Values.admission.secretName | default (printf "%s-admission" .Release.Name) }}
{{- end }}
