{{- if .Values.admission.enabled }}
{{- if eq .Values.api "applicationset" }}
{{- fail "admission.enabled is for the other APIs: ApplicationSets have no admission webhook" }}
{{- end }}
{{- if ne (empty .Values.admission.secretName) (empty .Values.admission.caBundle) }}
{{- fail "admission.secretName and admission.caBundle go together" }}
{{- end }}
{{- $api := get (.Files.Get "webhooks.yaml" | fromYaml) .Values.api }}
{{- range $verb, $hooks := pick $api "mutate" "validate" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ ternary "Mutating" "Validating" (eq $verb "mutate") }}WebhookConfiguration
metadata:
  name: {{ $.Release.Name }}-{{ $.Release.Namespace }}
  {{- if not $.Values.admission.secretName }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ $.Release.Name }}
  {{- end }}
webhooks:
  {{- range $hooks }}
  {{- $group := ternary "" $api.group (hasKey . "label") }}
  {{- $version := .version | default $api.version }}
  - name: {{ .kind }}.admission.strew.dev
    admissionReviewVersions: [v1]
    sideEffects: {{ $api.sideEffects | default "None" }}
    clientConfig:
      {{- with $.Values.admission.caBundle }}
      caBundle: {{ b64enc . }}
      {{- end }}
      service:
        name: {{ $.Release.Name }}
        namespace: {{ $.Release.Namespace }}
        path: /{{ list $verb (replace "." "-" $group) $version .kind | compact | join "-" }}
    rules:
      - apiGroups: [{{ quote $group }}]
        apiVersions: [{{ $version }}]
        resources: {{ toJson .resources }}
        operations: {{ toJson .operations }}
    failurePolicy: {{ $api.failurePolicy }}
    {{- with .label }}
    objectSelector:
      matchExpressions: [{key: {{ . }}, operator: Exists}]
    {{- end }}
    {{- if $api.ownNamespaceOnly }}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ quote $.Release.Namespace }}}
    {{- end }}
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
