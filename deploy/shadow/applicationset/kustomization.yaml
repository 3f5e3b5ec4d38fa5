namespace: argocd
resources: [../base, rbac.yaml]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: strew-shadow}
      spec:
        template:
          spec:
            containers:
              - name: strew
                args: [run, applicationset, --webhook-addr=0]
                # The settings that change results, from where Argo CD's controller takes them.
                env:
                  - name: ARGOCD_APPLICATIONSET_CONTROLLER_POLICY
                    valueFrom:
                      configMapKeyRef: {name: argocd-cmd-params-cm, optional: true, key: applicationsetcontroller.policy}
                  - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE
                    valueFrom:
                      configMapKeyRef: {name: argocd-cmd-params-cm, optional: true, key: applicationsetcontroller.enable.policy.override}
                  - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING
                    valueFrom:
                      configMapKeyRef: {name: argocd-cmd-params-cm, optional: true, key: applicationsetcontroller.enable.new.git.file.globbing}
                  - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS
                    valueFrom:
                      configMapKeyRef: {name: argocd-cmd-params-cm, optional: true, key: applicationsetcontroller.enable.progressive.syncs}
                  - name: ARGOCD_APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_ANNOTATIONS
                    valueFrom:
                      configMapKeyRef: {name: argocd-cmd-params-cm, optional: true, key: applicationsetcontroller.global.preserved.annotations}
                  - name: ARGOCD_APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_LABELS
                    valueFrom:
                      configMapKeyRef: {name: argocd-cmd-params-cm, optional: true, key: applicationsetcontroller.global.preserved.labels}
