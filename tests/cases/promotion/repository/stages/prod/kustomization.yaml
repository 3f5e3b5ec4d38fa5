namespace: prod
resources: [../../base]
configMapGenerator:
  - name: values
    files: [../../data/values.json]
