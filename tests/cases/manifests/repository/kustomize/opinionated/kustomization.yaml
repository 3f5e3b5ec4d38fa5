resources: [../base]
namePrefix: own-
nameSuffix: -own
namespace: own
commonLabels: {tier: own}
commonAnnotations: {note: own}
images: [{name: nginx, newTag: own}]
replicas: [{name: web, count: 9}]
patches:
  - target: {kind: Deployment}
    patch: '[{"op": "add", "path": "/spec/minReadySeconds", "value": 1}]'
