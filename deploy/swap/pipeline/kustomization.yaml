# Puts strew into the CD pipeline operator's Deployment. See docs/guides/migrating.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: patch.yaml
    target: {kind: Deployment, name: cd-pipeline-operator}
