apiVersion: v2.edp.epam.com/v1
kind: CDPipeline
metadata: {name: shop}
spec:
  name: shop
  deploymentType: container
  applications: [cart]
  applicationsToPromote: [cart]
  inputDockerStreams: [cart-main]
---
apiVersion: v2.edp.epam.com/v1
kind: Stage
metadata: {name: shop-dev}
spec:
  cdPipeline: shop
  name: dev
  description: Every build
  order: 0
  namespace: shop-dev
  triggerType: Auto
  qualityGates: [{qualityGateType: manual, stepName: approve}]
