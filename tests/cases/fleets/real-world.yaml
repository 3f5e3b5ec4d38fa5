# A hub and one spoke, which read every area from one repository.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Secret
    metadata:
      name: hub
      labels:
        argocd.argoproj.io/secret-type: cluster
        fleet_member: control-plane
        environment: control-plane
        tenant: tenant1
      annotations: &annotations
        fleet_repo_url: https://git.example.com/apps.git
        fleet_repo_revision: HEAD
        fleet_repo_basepath: gitops/fleet/
        fleet_repo_path: bootstrap
        platform_repo_url: https://git.example.com/apps.git
        platform_repo_revision: HEAD
        platform_repo_basepath: gitops/platform/
        platform_repo_path: bootstrap
        platform_repo_secret_key: platform
        workload_repo_url: https://git.example.com/apps.git
        workload_repo_revision: HEAD
        workload_repo_basepath: gitops/apps/
        workload_repo_path: ""
        workload_repo_secret_key: workload
        addons_repo_url: https://git.example.com/apps.git
        addons_repo_revision: HEAD
        addons_repo_basepath: gitops/addons/
        addons_repo_path: bootstrap
        addons_repo_secret_key: addons
        aws_region: eu-west-1
        aws_central_region: eu-west-1
        external_secrets_service_account: external-secrets
        fleet_secret_manager_secret_name: fleet
    stringData: {name: fleet-hub, server: "https://kubernetes.default.svc"}
  - apiVersion: v1
    kind: Secret
    metadata:
      name: staging
      labels:
        argocd.argoproj.io/secret-type: cluster
        fleet_member: spoke
        environment: staging
        tenant: tenant1
        workloads: "true"
      annotations: *annotations
    stringData: {name: fleet-spoke-staging, server: "https://staging.test"}
  - {apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: backend}, spec: {}}
  - {apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: frontend}, spec: {}}
