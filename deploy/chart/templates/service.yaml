apiVersion: v1
kind: Service
metadata:
  {{- include "strew.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "strew.labels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
    {{- if eq .Values.api "applicationset" }}
    - {name: webhook, port: 7000, targetPort: webhook}
    {{- else if .Values.admission.enabled }}
    - {name: admission, port: 443, targetPort: admission}
    {{- end }}
    {{- if .Values.receivers.baseUrl }}
    - {name: receivers, port: 80, targetPort: receivers}
    {{- end }}
