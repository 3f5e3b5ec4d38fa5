apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# What every Stage has.
resources:
  - service.yaml
  - deployment.yaml

images:
  - name: public.ecr.aws/nginx/nginx
    newTag: placeholder # set by promotions
