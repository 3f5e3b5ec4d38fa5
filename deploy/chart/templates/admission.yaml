{{- if .Values.admission.enabled }}
{{- if eq .Values.api "applicationset" }}
{{- fail "admission.enabled is for policy and pipeline: ApplicationSets have no admission webhook" }}
{{- end }}
{{- if ne (empty .Values.admission.secretName) (empty .Values.admission.caBundle) }}
{{- fail "admission.secretName and admission.caBundle go together" }}
{{- end }}
{{- $isPolicy := eq .Values.api "policy" }}
{{- $group := ternary "policy.open-cluster-management.io" "v2.edp.epam.com" $isPolicy }}
{{- $hooks := ternary
  (list
    (dict "kind" "policy" "resource" "policies" "version" "v1" "on" (list "CREATE" "UPDATE"))
    (dict "kind" "policyset" "resource" "policysets" "version" "v1beta1" "on" (list "CREATE" "UPDATE")))
  (list
    (dict "kind" "cdpipeline" "resource" "cdpipelines" "version" "v1" "on" (list "UPDATE" "DELETE"))
    (dict "kind" "stage" "resource" "stages" "version" "v1" "on" (list "CREATE" "UPDATE" "DELETE")))
  $isPolicy }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}-{{ .Release.Namespace }}
  {{- if not .Values.admission.secretName }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ .Release.Name }}
  {{- end }}
webhooks:
  {{- range $hooks }}
  - name: {{ .kind }}.admission.strew.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      {{- with $.Values.admission.caBundle }}
      caBundle: {{ b64enc . }}
      {{- end }}
      service:
        name: {{ $.Release.Name }}
        namespace: {{ $.Release.Namespace }}
        path: /validate-{{ replace "." "-" $group }}-{{ .version }}-{{ .kind }}
    rules:
      - apiGroups: [{{ $group }}]
        apiVersions: [{{ .version }}]
        resources: [{{ .resource }}]
        operations: {{ toJson .on }}
    {{- /* The scopes and failure policies are upstream's. */}}
    {{- if $isPolicy }}
    failurePolicy: Ignore
    {{- else }}
    failurePolicy: Fail
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ quote $.Release.Namespace }}}
    {{- end }}
  {{- end }}
{{- if not .Values.admission.secretName }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "strew.metadata" . | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "strew.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "strew.certificateSecret" . }}
  dnsNames: [{{ .Release.Name }}.{{ .Release.Namespace }}.svc]
  issuerRef: {name: {{ .Release.Name }}}
{{- end }}
{{- end }}
