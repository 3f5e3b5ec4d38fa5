apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster
data:
  version: {{ .Capabilities.KubeVersion.Version }}
  lookup: {{ lookup "v1" "Namespace" "" "default" | toJson | quote }}
  {{- range list "apps/v1" "apps/v1/Deployment" "example.com/v1" "example.com/v1/Widget" "own.example.com/v2" }}
  {{ replace "/" "_" . }}: {{ $.Capabilities.APIVersions.Has . | quote }}
  {{- end }}
