# What Argo CD's controller made of each set. Written by the differential benchmark.
gitops/fleet/bootstrap/control-plane/fleet-hub-secrete-store-appset.yaml:
  applications: 1
  digest: 5223568d78f550c7cfb1ad3a
  failed: false
gitops/fleet/bootstrap/control-plane/fleet-hub-secrets-appset.yaml:
  applications: 1
  digest: ec62107595f1704bf612ebff
  failed: false
gitops/fleet/bootstrap/control-plane/fleet-members-init-appset.yaml:
  applications: 1
  digest: 799eb3f2669cb844b2aa954e
  failed: false
gitops/fleet/bootstrap/control-plane/members-init/addons-argo-cd-appset.yaml:
  applications: 1
  digest: 4983df39a0e27ba8c96db9d8
  failed: false
gitops/fleet/bootstrap/control-plane/members-init/addons-aws-oss-external-secrets-appset.yaml:
  applications: 1
  digest: 6824907be1e214909d82fe3b
  failed: false
gitops/fleet/bootstrap/control-plane/members-init/fleet-members-manifests-appset.yaml:
  applications: 1
  digest: c9d463f98f5f5d9727e93e27
  failed: false
gitops/fleet/bootstrap/control-plane/members-init/fleet-spoke-secrets-appset.yaml:
  applications: 1
  digest: 9d002434c1c1b240b905850c
  failed: false
gitops/fleet/bootstrap/members-manifests/fleet-cluster-addons-gitops-bridge-appset.yaml:
  applications: 1
  digest: 5e985b978ce6c42fd0b3be49
  failed: false
gitops/fleet/bootstrap/members-manifests/fleet-cluster-platform-appset.yaml:
  applications: 1
  digest: e8a5bc90fac7193ba3878e33
  failed: false
gitops/platform/bootstrap/teams/argoprojects-appset.yaml:
  applications: 2
  digest: 69542cb106eb4ba017bd47bb
  failed: false
gitops/platform/bootstrap/teams/namespaces-appset.yaml:
  applications: 2
  digest: c2cf7627a13ce4866b4c6d99
  failed: false
gitops/platform/bootstrap/workloads/web-store-backend-appset.yaml:
  applications: 5
  digest: 1c794d1db1bbdbd981ccaf09
  failed: false
gitops/platform/bootstrap/workloads/web-store-frontend-appset.yaml:
  applications: 2
  digest: 1ca529a29ee6227fe3d88a66
  failed: false
terraform/hub/bootstrap/addons.yaml:
  applications: 1
  digest: 7cc1afa47ae6f6f83d94f336
  failed: false
terraform/hub/bootstrap/fleet.yaml:
  applications: 1
  digest: d2892a4269c48b952395ff13
  failed: false
terraform/spokes/bootstrap/addons.yaml:
  applications: 1
  digest: bfeeebebe7a7ad1a00fc942d
  failed: false
terraform/spokes/bootstrap/platform.yaml:
  applications: 1
  digest: 16ca7d1a4b12005ea72d0d0a
  failed: false
