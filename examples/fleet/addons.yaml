# Each add-on on each cluster. Staging syncs by itself; production waits to be told.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: addons
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - matrix:
        generators:
          - clusters:
              selector:
                matchExpressions: [{key: environment, operator: Exists}]
          - list:
              elements:
                - {chart: ingress, version: 4.2.0}
                - {chart: monitoring, version: 1.8.3}
  template:
    metadata:
      name: "{{.chart}}-{{.nameNormalized}}"
    spec:
      project: platform
      source:
        repoURL: https://charts.example.com
        chart: "{{.chart}}"
        targetRevision: "{{.version}}"
      destination:
        name: "{{.name}}"
        namespace: "{{.chart}}"
  templatePatch: |
    {{- if eq .metadata.labels.environment "staging" }}
    spec:
      syncPolicy:
        automated: {prune: true}
    {{- end }}
