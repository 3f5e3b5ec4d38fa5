grants:
  clusters: true
  objects: [{apiVersion: v1, kind: ConfigMap}]
