apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
  {{- if eq .Values.api "promotion" }}
  # Such an account is let read each Project's Secrets.
  labels: {app.kubernetes.io/component: controller}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
rules:
  {{- if eq .Values.api "applicationset" }}
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [argoproj.io]
    resources: [applicationsets]
    verbs: [get, list, watch, patch]
  - apiGroups: [argoproj.io]
    resources: [applicationsets/status]
    verbs: [patch]
  # Some clusters ask for this of whoever sets blockOwnerDeletion.
  - apiGroups: [argoproj.io]
    resources: [applicationsets/finalizers]
    verbs: [update]
  - apiGroups: [argoproj.io]
    resources: [appprojects]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [list, watch]
  {{- else if eq .Values.api "pipeline" }}
  - apiGroups: [v2.edp.epam.com]
    resources: [cdpipelines, stages, codebaseimagestreams]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [v2.edp.epam.com]
    resources: [cdpipelines/status, stages/status, cdpipelines/finalizers, stages/finalizers]
    verbs: [patch, update]
  - apiGroups: [v2.edp.epam.com]
    resources: [codebases, gitservers]
    verbs: [list, watch]
  - apiGroups: [argoproj.io]
    resources: [applicationsets]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch, create, patch]
  {{- else if eq .Values.api "promotion" }}
  # Its own Lease, and the heartbeat of whichever shard it is.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, update, delete]
  {{- end }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames:
      - 58ac56fa.applicationsets.argoproj.io
      - policy-propagator.open-cluster-management.io
      - edp-cd-pipeline-operator-lock
    verbs: [get, update]
  {{- if .Values.shard }}
  # Its own Lease, and those of the shards that it takes parents from.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, update]
  {{- end }}
  {{- with .Values.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
{{- if ne .Values.api "applicationset" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}-{{ .Release.Namespace }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-{{ .Release.Namespace }}
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
{{- end }}
