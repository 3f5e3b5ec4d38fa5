apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}
data:
  release: {{ .Release.Namespace }}/{{ .Release.Name }}
  version: {{ .Chart.Version }}
  values: {{ omit .Values "global" | toJson | quote }}
