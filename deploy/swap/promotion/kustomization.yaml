# Puts strew into the Deployment of Kargo's controller. See docs/guides/migrating.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: patch.yaml
    target: {kind: Deployment, name: kargo-controller}
