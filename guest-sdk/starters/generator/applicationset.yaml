# Try it with: strew render applicationset.yaml --module starter-generator=.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: starter-generator
spec:
  goTemplate: true
  generators:
    - plugin:
        configMapRef: {name: starter-generator}
        input:
          parameters: {shards: 3}
  template:
    metadata:
      name: "starter-generator-{{ .shard }}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/apps.git
        path: shard
      destination:
        server: https://kubernetes.default.svc
        namespace: "shard-{{ .shard }}"
