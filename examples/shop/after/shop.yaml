# The shop on each cluster, from the folder of that cluster's environment.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
spec:
  goTemplate: true
  generators:
    - clusters:
        selector:
          matchExpressions: [{key: environment, operator: Exists}]
  template:
    metadata:
      name: "shop-{{.name}}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/shop.git
        path: "{{.metadata.labels.environment}}"
      destination:
        name: "{{.name}}"
        namespace: shop
