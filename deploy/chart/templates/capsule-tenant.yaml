{{- if and (eq .Values.api "pipeline") (eq .Values.tenancyEngine "capsule") .Values.capsuleTenant.create }}
apiVersion: capsule.clastix.io/v1beta2
kind: Tenant
metadata:
  name: edp-workload-{{ .Release.Namespace }}
spec:
  # Capsule puts each namespace that an owner creates into its Tenant.
  owners:
    - kind: ServiceAccount
      name: system:serviceaccount:{{ .Release.Namespace }}:{{ .Release.Name }}
  {{- with .Values.capsuleTenant.spec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
