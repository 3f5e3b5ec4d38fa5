# Kustomize's edits and options.

.all: &all
  namePrefix: app-
  nameSuffix: -app
  namespace: app
  images: ["nginx=mirror/nginx:2.0"]
  replicas: [{name: web, count: "3"}]
.chart: &chart "helmCharts: [{name: echo, repo: 'http://charts.test', version: 1.2.0, releaseName: r, valuesInline: {from: inline}}]"
.outside: &outside "resources: [../../plain/one.yaml]"
.options: &options {kustomize.buildOptions: --enable-helm --load-restrictor LoadRestrictionsNone, kustomize.path.v5: kustomize}

as-written: {source: {path: kustomize/opinionated}}
edits: {source: {path: kustomize/base, kustomize: *all}}
edits-replace: {source: {path: kustomize/opinionated, kustomize: *all}}
replicas-as-number: {source: {path: kustomize/base, kustomize: {replicas: [{name: web, count: 0}]}}}
replicas-malformed: {source: {path: kustomize/base, kustomize: {replicas: [{name: web, count: many}]}}}
labels: {source: {path: kustomize/base, kustomize: {commonLabels: {tier: app}, commonAnnotations: {url: "https://a.example.com/?b=c,d"}}}}
labels-clash: {source: {path: kustomize/opinionated, kustomize: {commonLabels: {tier: app}}}}
annotations-clash: {source: {path: kustomize/opinionated, kustomize: {commonAnnotations: {note: app}}}}
labels-forced:
  source:
    path: kustomize/opinionated
    kustomize: {commonLabels: {tier: app}, commonAnnotations: {note: app}, forceCommonLabels: true, forceCommonAnnotations: true}
labels-without-selector: {source: {path: kustomize/base, kustomize: {commonLabels: {tier: app}, labelWithoutSelector: true}}}
labels-in-templates:
  source: {path: kustomize/base, kustomize: {commonLabels: {tier: app}, labelWithoutSelector: true, labelIncludeTemplates: true}}
patches-appended:
  source:
    path: kustomize/opinionated
    kustomize:
      patches: [{target: {kind: Deployment}, patch: '[{"op": "replace", "path": "/spec/minReadySeconds", "value": 2}]'}]
patch-from-file:
  source: {kustomize: {patches: [{path: patch.yaml}]}}
  files:
    kustomization.yaml: "resources: [../../kustomize/base]"
    patch.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}"
components: {source: {path: kustomize/base, kustomize: {components: [../component, ../absent], ignoreMissingComponents: true}}}
component-missing: {source: {path: kustomize/base, kustomize: {components: [../absent]}}}

generators:
  files:
    kustomization.yaml: |
      configMapGenerator: [{name: a, files: [text.txt, named=below/other.txt], envs: [.env]}]
      transformers: [prefix.yaml]
    text.txt: one
    below/other.txt: two
    .env: "A=b\nARGOCD_APP_NAME\n"
    prefix.yaml: "{apiVersion: builtin, kind: PrefixSuffixTransformer, metadata: {name: p}, prefix: p-, fieldSpecs: [path: metadata/name]}"
resource-missing: {files: {kustomization.yaml: "resources: [absent.yaml]"}}
remote-base: {files: {kustomization.yaml: "resources: ['https://git.test/apps.git//kustomize/base?ref=main']"}}
remote-file: {files: {kustomization.yaml: "resources: ['http://charts.test/plain/one.yaml']"}}
file-outside: {files: {kustomization.yaml: *outside}}
file-outside-allowed: {settings: *options, files: {kustomization.yaml: *outside}}
chart-not-enabled: {files: {kustomization.yaml: *chart}}
chart-enabled: {settings: *options, files: {kustomization.yaml: *chart}}
chart-capabilities:
  settings: *options
  source: {kustomize: {kubeVersion: 1.29.0}}
  files: {kustomization.yaml: "{helmGlobals: {chartHome: ../../charts}, helmCharts: [name: cluster]}"}
version-known: {settings: *options, source: {path: kustomize/base, kustomize: {version: v5}}}
version-unknown: {settings: *options, source: {path: kustomize/base, kustomize: {version: v4}}}
