{{- if and .Values.receivers.baseUrl (not (and (eq .Values.api "promotion") .Values.admission.enabled)) }}
{{- fail "receivers.baseUrl needs api=promotion and admission.enabled=true" }}
{{- end }}
{{- with .Values.receivers.ingress }}
{{- if .enabled }}
{{- $url := urlParse (required "receivers.ingress needs receivers.baseUrl" $.Values.receivers.baseUrl) }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "strew.metadata" $ | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .tlsSecretName }}
  tls:
    - {hosts: [{{ quote $url.hostname }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ quote $url.hostname }}
      http:
        paths:
          - path: {{ $url.path | default "/" | quote }}
            pathType: Prefix
            backend:
              service: {name: {{ $.Release.Name }}, port: {name: receivers}}
{{- end }}
{{- end }}
