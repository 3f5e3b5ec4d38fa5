{{- if eq .Values.api "pipeline" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-{{ .Release.Namespace }}
# What it does to Stages' namespaces. A secret manager needs more, through `extraClusterRules`.
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, create, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [get, create, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [admin]
    verbs: [bind]
  {{- with .Values.extraClusterRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
