{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "strew.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "strew.labels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: metrics}]
      from: {{ toJson .Values.networkPolicy.metricsFrom }}
    # No selector can name the kubelet, the API server or a webhook's sender.
    - ports:
        - {port: probes}
        {{- if eq .Values.api "applicationset" }}
        - {port: webhook}
        {{- else if .Values.admission.enabled }}
        - {port: admission}
        {{- end }}
        {{- if .Values.receivers.baseUrl }}
        - {port: receivers}
        {{- end }}
{{- end }}
