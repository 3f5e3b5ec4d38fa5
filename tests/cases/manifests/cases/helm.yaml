# Helm's options, values and dependencies.

.git: &git https://git.test/apps.git
.values: &values {repoURL: *git, ref: values}

release-by-default: {source: {path: charts/echo}}
release-of-other-namespace: {metadata: {namespace: team}, source: {path: charts/echo}}
release-named: {source: {path: charts/echo, helm: {releaseName: named, namespace: elsewhere}}}
release-without-namespace: {spec: {destination: {namespace: null}}, source: {path: charts/echo}}
release-name-invalid: {source: {path: charts/echo, helm: {releaseName: Not_Valid}}}
template-fails:
  files: {Chart.yaml: "{apiVersion: v2, name: own, version: 1.0.0}", templates/a.yaml: '{{ fail "no" }}'}

precedence:
  source:
    path: charts/echo
    helm:
      valueFiles: [/values/b.yaml, ../../values/a.yaml]
      values: "{b: inline, set: inline}"
      parameters:
        - {name: string, value: "1", forceString: true}
        - {name: string, value: "2"}
        - {name: set, value: "3"}
        - {name: file, value: "4", forceString: true}
      fileParameters: [{name: file, path: /values/text.txt}]
values-object-replaces-values:
  source: {path: charts/echo, helm: {values: "text: true", valuesObject: {object: {list: [1, "on", 0.5]}}}}
parameters:
  source:
    path: charts/echo
    helm:
      parameters:
        - {name: twice, value: first}
        - {name: twice, value: last}
        - {name: commas, value: 'a,b\,c,,d'}
        - {name: list, value: "{a,b}"}
        - {name: "nested.items[1].on", value: "true"}
        - {name: 'dotted\.key', value: "007"}
        - {name: empty}

value-file-repeated: {source: {path: charts/echo, helm: {valueFiles: [/values/a.yaml, /values/b.yaml, /values/a.yaml]}}}
value-file-outside: {source: {path: charts/echo, helm: {valueFiles: [../../../a.yaml]}}}
value-file-missing: {source: {path: charts/echo, helm: {valueFiles: [absent.yaml]}}}
value-file-linked:
  source: {path: charts/echo, helm: {valueFiles: [/cases/value-file-linked/values.yaml]}}
  links: {values.yaml: ../../values/c.yaml}
value-url: {source: {path: charts/echo, helm: {valueFiles: ["http://charts.test/values/b.yaml"]}}}
value-url-of-other-scheme: {source: {path: charts/echo, helm: {valueFiles: ["file:///values/b.yaml"]}}}
value-url-not-allowed:
  settings: {helm.valuesFileSchemes: https}
  source: {path: charts/echo, helm: {valueFiles: ["http://charts.test/values/b.yaml"]}}
glob: {source: {path: charts/echo, helm: {valueFiles: ["/values/[ab].yaml"]}}}
glob-of-any-depth: {source: {path: charts/echo, helm: {valueFiles: ["/values/**/*.yaml"]}}}
glob-and-named: {source: {path: charts/echo, helm: {valueFiles: [/values/c.yaml, "/values/*.yaml"]}}}
glob-without-match: {source: {path: charts/echo, helm: {valueFiles: ["*.absent"]}}}
missing-forgiven:
  source: {path: charts/echo, helm: {valueFiles: ["*.absent", absent.yaml, /values/a.yaml], ignoreMissingValueFiles: true}}
missing-url-not-forgiven:
  source: {path: charts/echo, helm: {valueFiles: ["http://charts.test/absent.yaml"], ignoreMissingValueFiles: true}}
missing-parameter-not-forgiven:
  source: {path: charts/echo, helm: {fileParameters: [{name: a, path: absent}], ignoreMissingValueFiles: true}}

ref:
  spec:
    sources:
      - repoURL: http://charts.test
        chart: echo
        targetRevision: 1.0.0
        helm:
          valueFiles: [$values/values/a.yaml, "$values/cases/$ARGOCD_APP_NAME/*.yaml"]
          fileParameters: [{name: file, path: $values/values/text.txt}]
      - *values
  files: {values.yaml: "own: true"}
ref-with-path:
  spec:
    sources:
      - {repoURL: *git, path: charts/echo, helm: {valueFiles: [$values/values/b.yaml]}}
      - {repoURL: *git, ref: values, path: plain/below}
ref-unknown:
  spec:
    sources: [{repoURL: *git, path: charts/echo, helm: {valueFiles: [$ARGOCD_APP_NAME/a.yaml], ignoreMissingValueFiles: true}}, *values]
ref-twice: {spec: {sources: [*values, *values]}}
ref-misspelt: {spec: {sources: [{repoURL: *git, ref: a.b}]}}
ref-to-chart:
  spec:
    sources:
      - {repoURL: *git, path: charts/echo, helm: {valueFiles: [$chart/values.yaml]}}
      - {repoURL: "http://charts.test", chart: echo, targetRevision: 1.0.0, ref: chart}
ref-at-other-revision:
  spec:
    sources:
      - {repoURL: *git, path: charts/echo, helm: {valueFiles: [$values/root.yaml]}}
      - {repoURL: *git, ref: values, targetRevision: other}

crds-and-hooks: {source: {path: charts/extras}}
crds-and-tests-skipped: {source: {path: charts/extras, helm: {skipCrds: true, skipTests: true}}}
schema-broken: {source: {path: charts/extras, helm: {values: "count: many"}}}
schema-skipped: {source: {path: charts/extras, helm: {values: "count: many", skipSchemaValidation: true, skipCrds: true}}}
helm-3: {source: {path: charts/echo, helm: {version: v3, passCredentials: true}}}
helm-2: {source: {path: charts/echo, helm: {version: v2}}}

dependency-over-http:
  files:
    Chart.yaml: "{apiVersion: v2, name: own, version: 1.0.0, dependencies: [{name: echo, version: 1.x, repository: 'http://charts.test'}]}"
    values.yaml: "echo: {from: parent}"
dependency-over-https:
  files:
    Chart.yaml: |
      {apiVersion: v2, name: own, version: 1.0.0, dependencies: [
        {name: echo, version: 1.0.0, repository: 'https://charts.test', alias: first},
        {name: echo, version: 2.0.0, repository: 'https://charts.test', alias: second},
        {name: echo, version: 2.0.0, repository: 'https://charts.test', alias: third, condition: third.enabled}]}
    values.yaml: "third: {enabled: false}"
dependency-by-name:
  files: {Chart.yaml: "{apiVersion: v2, name: own, version: 1.0.0, dependencies: [{name: echo, version: 1.2.0, repository: '@secure'}]}"}
dependency-in-registry:
  files: {Chart.yaml: "{apiVersion: v2, name: own, version: 1.0.0, dependencies: [{name: echo, version: 1.2.0, repository: 'oci://registry.test/charts'}]}"}
dependency-beside:
  files: {Chart.yaml: &beside "{apiVersion: v2, name: own, version: 1.0.0, dependencies: [{name: echo, version: '>=1.0.0', repository: 'file://../../charts/echo'}]}"}
dependency-locked:
  files:
    Chart.yaml: *beside
    Chart.lock: "{dependencies: [{name: echo, version: 1.0.0, repository: 'file://../../charts/echo'}], digest: 'sha256:d2ecf79d5be9904519086e73452faa848d2f9f4bd8edd5533018f0e67b937972'}"
dependency-lock-outdated:
  files:
    Chart.yaml: *beside
    Chart.lock: "{dependencies: [{name: echo, version: 1.0.0, repository: 'file://../../charts/echo'}], digest: 'sha256:00'}"
dependency-vendored:
  files:
    Chart.yaml: "{apiVersion: v2, name: own, version: 1.0.0, dependencies: [{name: echo, version: 1.0.0, repository: 'http://charts.test/absent'}]}"
  links: {charts/echo: ../../../charts/echo}
dependency-of-older-chart:
  files:
    Chart.yaml: "{apiVersion: v1, name: own, version: 1.0.0}"
    requirements.yaml: "dependencies: [{name: echo, version: 1.2.0, repository: 'http://charts.test'}]"
dependency-absent:
  files: {Chart.yaml: "{apiVersion: v2, name: own, version: 1.0.0, dependencies: [{name: echo, version: 9.0.0, repository: 'http://charts.test'}]}"}

capabilities-of-cluster: {source: {path: charts/cluster}}
capabilities-of-source: {source: {path: charts/cluster, helm: {kubeVersion: v1.30.2+k3s1, apiVersions: [own.example.com/v2]}}}
