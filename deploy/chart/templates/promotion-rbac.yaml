{{- if eq .Values.api "promotion" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-{{ .Release.Namespace }}
rules:
  - apiGroups: [kargo.akuity.io]
    resources: [clusterconfigs, clusterpromotiontasks, freights, projectconfigs, promotions, promotiontasks, stages, warehouses]
    verbs: [get, list, watch]
  - apiGroups: [kargo.akuity.io]
    resources: [freights, promotions]
    verbs: [create]
  - apiGroups: [kargo.akuity.io]
    resources: [freights, stages, freights/status, promotions/status, stages/status, warehouses/status]
    verbs: [patch]
  - apiGroups: [kargo.akuity.io]
    resources: [stages]
    verbs: [promote]
  # Some clusters ask for this of whoever sets blockOwnerDeletion.
  - apiGroups: [kargo.akuity.io]
    resources: [stages/finalizers]
    verbs: [update]
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [list, watch, patch]
  - apiGroups: [argoproj.io]
    resources: [analysistemplates, clusteranalysistemplates]
    verbs: [list, watch]
  - apiGroups: [argoproj.io]
    resources: [analysisruns]
    verbs: [get, list, watch, create, patch, deletecollection]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- if .Values.admission.enabled }}
  # Standalone, it sets Projects up, and so can grant itself anything in them.
  - apiGroups: [kargo.akuity.io]
    resources: [projects, projects/status, projectconfigs/status, clusterconfigs/status]
    verbs: [list, watch, patch]
  - apiGroups: [kargo.akuity.io]
    resources: [freights, projects, promotions]
    verbs: [delete]
  # The webhook receivers refresh these.
  - apiGroups: [kargo.akuity.io]
    resources: [promotions, warehouses]
    verbs: [patch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, watch, create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: [get, create, patch, delete, bind, escalate]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- if .Values.sharedResourcesNamespace }}
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, create, patch, update, delete]
  {{- end }}
  {{- end }}
  {{- with .Values.extraClusterRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- if .Values.admission.enabled }}
---
# Bound in each Project. Beside Kargo, its chart has this role and its management controller binds it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kargo-controller-read-secrets
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
{{- end }}
{{- range compact (list .Values.sharedResourcesNamespace .Values.systemResourcesNamespace | uniq) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $.Release.Name }}-read-secrets
  namespace: {{ . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kargo-controller-read-secrets
subjects:
  - kind: ServiceAccount
    name: {{ $.Release.Name }}
    namespace: {{ $.Release.Namespace }}
{{- end }}
{{- end }}
