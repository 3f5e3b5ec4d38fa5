# Values for the chart argo-cd of argoproj/argo-helm.
applicationSet:
  image:
    repository: strew
    tag: latest
  deploymentStrategy:
    type: Recreate
