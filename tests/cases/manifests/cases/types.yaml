# How a source's type is found, and the variables that it may use.

.chart: &chart "{apiVersion: v2, name: own, version: 1.0.0}"
.template: &template |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: from-helm}
  data: {values: {{ toJson .Values | quote }}}
.plain: &plain "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}}"
.kustomization: &kustomization "{resources: [plain.yaml], namePrefix: built-}"

empty-helm-block: {source: {path: kustomize/base, helm: {}}}
empty-kustomize-block: {source: {path: charts/echo, kustomize: {}}}
empty-directory-block: {source: {path: kustomize/base, directory: {recurse: false}}}
directory-block-with-include: {source: {path: kustomize/base, directory: {include: web.yaml}}}
two-explicit-types: {source: {path: charts/echo, helm: {releaseName: a}, kustomize: {namePrefix: b}}}
helm-without-chart: {source: {path: plain, helm: {releaseName: a}}}
kustomize-without-kustomization: {source: {path: plain, kustomize: {namePrefix: a}}}

override-files:
  source: {helm: {releaseName: spec, parameters: [{name: a, value: spec}], values: "kept: true"}}
  files:
    Chart.yaml: *chart
    templates/a.yaml: *template
    .argocd-source.yaml: "helm: {parameters: [{name: b, value: general}], valueFiles: [/values/a.yaml]}"
    .argocd-source-override-files.yaml: "helm: {parameters: [{name: c, value: own}]}"
    .argocd-source-another.yaml: "helm: {parameters: [{name: d, value: wrong}]}"
override-sets-type:
  files:
    below/plain.yaml: *plain
    .argocd-source.yaml: "{directory: {recurse: true}, path: plain, targetRevision: other}"
override-with-null:
  source: {kustomize: {namePrefix: spec-}}
  files: {kustomization.yaml: *kustomization, plain.yaml: *plain, .argocd-source.yaml: "kustomize: {namePrefix: null}"}
override-malformed:
  files: {plain.yaml: *plain, .argocd-source.yaml: "helm: ["}

kustomization-beats-chart:
  files: {Chart.yaml: *chart, templates/a.yaml: *template, kustomization.yaml: *kustomization, plain.yaml: *plain}
capital-kustomization:
  files: {Kustomization: *kustomization, plain.yaml: *plain}
kustomization-yml:
  files: {kustomization.yml: *kustomization, plain.yaml: *plain}
name-ends-like-chart:
  files: {myChart.yaml: *plain}
chart-only-below:
  files: {plain.yaml: *plain, below/Chart.yaml: *chart}

.off: &off {helm.enable: "false", kustomize.enable: "false", jsonnet.enable: "false"}
helm-switched-off:
  settings: *off
  files: {Chart.yaml: *chart, templates/a.yaml: *template, plain.yaml: *plain}
explicit-helm-switched-off:
  settings: *off
  source: {helm: {releaseName: a}}
  files: {Chart.yaml: *chart, templates/a.yaml: *template, plain.yaml: *plain}
kustomize-switched-off: {settings: *off, source: {path: kustomize/opinionated}}
jsonnet-switched-off: {settings: *off, source: {path: plain}}

variables:
  metadata: {namespace: team}
  spec: {project: shop}
  source:
    path: charts/echo
    targetRevision: main
    helm:
      parameters:
        - {name: app, value: "$ARGOCD_APP_NAME in ${ARGOCD_APP_NAMESPACE} of $ARGOCD_APP_PROJECT_NAME"}
        - {name: revision, value: "$ARGOCD_APP_REVISION $ARGOCD_APP_REVISION_SHORT $ARGOCD_APP_REVISION_SHORT_8"}
        - {name: source, value: "$ARGOCD_APP_SOURCE_REPO_URL $ARGOCD_APP_SOURCE_PATH $ARGOCD_APP_SOURCE_TARGET_REVISION"}
variables-of-chart:
  source:
    repoURL: http://charts.test
    chart: echo
    targetRevision: 1.x
    helm: {parameters: [{name: revision, value: "$ARGOCD_APP_REVISION of $ARGOCD_APP_SOURCE_TARGET_REVISION"}]}
variables-of-artifact:
  source:
    repoURL: oci://registry.test/charts/echo
    path: .
    targetRevision: 1.2.0
    helm: {parameters: [{name: revision, value: $ARGOCD_APP_REVISION}]}
variable-syntax:
  source:
    path: charts/echo
    helm:
      parameters:
        - {name: dollars, value: a$$b$}
        - {name: unknown, value: pa$word}
        - {name: own, value: "x$PATH$HOME$KUBE_VERSION"}
        - {name: odd, value: "a${}b$1c$ d${e"}
variables-left-alone:
  source:
    path: charts/echo
    helm: {valuesObject: {name: $ARGOCD_APP_NAME}}
variables-in-paths:
  source:
    path: charts/echo
    helm:
      valueFiles: [/cases/$ARGOCD_APP_NAME/values.yaml]
      fileParameters: [{name: file, path: "/cases/${ARGOCD_APP_NAME}/values.yaml"}]
  files: {values.yaml: "found: true"}
variables-in-kustomize:
  source:
    path: kustomize/base
    kustomize:
      images: ["nginx:$ARGOCD_APP_NAME"]
      commonLabels: {name: $ARGOCD_APP_NAME}
      commonAnnotations: {name: $ARGOCD_APP_NAME}
variables-in-annotations:
  source:
    path: kustomize/base
    kustomize: {commonAnnotations: {name: $ARGOCD_APP_NAME}, commonAnnotationsEnvsubst: true}
