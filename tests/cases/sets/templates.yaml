.one: &one [list: {elements: [{name: a, blank: "", text: "say \"hi\"\n{{.name}} <é>"}]}]

parameters stay data:
  generators: *one
  template: {metadata: {annotations: {text: "{{.text}}", "key-{{.name}}": x}}}
a character that is cut in two:
  generators: *one
  template: {metadata: {annotations: {cut: '{{trunc 2 "€uro"}}'}}}
a missing key can be an error:
  generators: *one
  goTemplateOptions: [missingkey=error]
  template: {metadata: {annotations: {x: "{{.absent}}"}}}
a template that does not parse:
  generators: *one
  template: {metadata: {annotations: {x: "{{if}}"}}}
a template that does not parse is harmless without rows:
  generators: [list: {elements: []}]
  template: {metadata: {annotations: {x: "{{if}}"}}}
the environment is out of reach:
  generators: *one
  template: {metadata: {annotations: {x: '{{env "HOME"}}'}}}
fields are filled in the order of Argo CD's structs:
  generators: *one
  template:
    metadata: {name: '{{$_ := set . "seen" "name"}}case'}
    spec:
      source: {path: '{{.seen}}{{$_ := set . "seen" "source"}}'}
      destination: {namespace: "{{.seen}}"}
functions of every family:
  generators: *one
  template:
    metadata:
      annotations:
        argo: '{{slugify 9 "Feature/Big_Thing-here"}} {{normalize "A_b."}} {{toYaml (fromYaml "b: no\na: [1]")}}'
        sprig: '{{semverCompare "^1.2" "1.4.0"}} {{regexReplaceAll "a(x*)" "axx" "<$1>"}} {{sha1sum "a" | trunc 6}} {{addf 0.1 0.2}}'
        heavy: '{{derivePassword 1 "short" "p" "u" "s"}} {{dateInZone "15:04 MST" (toDate "2006-01-02Z07" "2024-07-01Z") "Europe/Paris"}}'
valuesObject is filled throughout:
  generators: *one
  template:
    spec:
      source:
        helm:
          valuesObject: {"{{.name}}": {list: ["{{.name}}", 1.5, true, null, {k: null}]}, big: 9007199254740993, blank: "{{.blank}}", html: "<&>"}
what is empty is dropped:
  generators: *one
  template:
    spec:
      source: {targetRevision: "{{.blank}}", helm: {releaseName: "{{.blank}}"}, kustomize: {forceCommonLabels: true}, directory: {recurse: false, jsonnet: {}}}
      syncPolicy: {syncOptions: []}
what only looks empty is kept:
  generators: *one
  template:
    spec:
      source: {helm: {valuesObject: {}}, directory: {include: "*.yaml"}, plugin: {parameters: [{string: ""}, {name: m, map: {}}, {name: l, array: []}]}}
      syncPolicy: {automated: {}, retry: {limit: 0, backoff: {factor: 0}}}
      revisionHistoryLimit: 0
several sources:
  generators: *one
  template:
    spec:
      source: null
      sources:
        - {repoURL: "https://charts.test", chart: "{{.name}}", helm: {}, ref: values}
        - {repoURL: "https://git.test", kustomize: {replicas: [{name: web, count: "{{.name}}"}, {name: api, count: 2}], patches: [{target: {kind: Pod}, patch: p, options: {allowNameChange: false}}]}}
      info: [{name: blank, value: "{{.blank}}"}]
      ignoreDifferences: [{kind: Deployment, jsonPointers: [/spec/replicas]}]
a row with no parameters is not rendered:
  generators: [list: {elements: [{}]}]
  template: {metadata: {name: case, annotations: {x: "{{.name}}"}}}
the template's finalizers replace the default:
  generators: *one
  template: {metadata: {namespace: elsewhere, finalizers: ["example.com/{{.name}}"]}}
preserved resources need no finalizer:
  generators: *one
  syncPolicy: {preserveResourcesOnDeletion: true}
a generator's template wins:
  generators:
    - list:
        elements: [{name: a}]
        template:
          metadata: {labels: {own: "{{.name}}", blank: ""}}
          spec:
            project: ""
            destination: {namespace: own}
            source: {repoURL: "", helm: {valueFiles: [own.yaml], valuesObject: {own: 1}}}
            syncPolicy: {automated: {prune: false}}
    - list: {elements: [{name: b}]}
  template:
    metadata: {labels: {own: base, base: base, blank: base}}
    spec:
      source: {helm: {valueFiles: [base.yaml], releaseName: base, valuesObject: {base: 1}}}
      syncPolicy: {automated: {prune: true, selfHeal: true}}

legacy braces that span lines are text:
  goTemplate: false
  generators: *one
  template: {metadata: {name: case, annotations: {x: "{{\nname}}", z: "{{name}} {{\nname}} {{{name}}}"}}}
legacy braces must close:
  goTemplate: false
  generators: *one
  template: {metadata: {name: case, annotations: {x: "{{name}} {{"}}}

a patch replaces lists and deletes with null:
  generators: *one
  template: {metadata: {labels: {gone: x, kept: x}}, spec: {source: {helm: {valueFiles: [a, b], releaseName: r}}}}
  templatePatch: |
    metadata:
      name: patched-{{.name}}
      labels: {gone: null, added: {{.name}}}
      finalizers: [example.com/extra]
    spec:
      project: team
      source: {helm: {valueFiles: [c], releaseName: null, valuesObject: {none: null, whole: 1.0, list: [{none: null}]}}}
      syncPolicy: {automated: {prune: {{eq .name "a"}}}}
      unknown: dropped
a patch orders finalizers as Kubernetes does:
  generators: *one
  template: {metadata: {finalizers: [e.com/a, e.com/b, e.com/c]}}
  templatePatch: '{"metadata": {"finalizers": ["e.com/new", "e.com/b"]}}'
a patch with directives:
  generators: *one
  template: {metadata: {labels: {old: x}, finalizers: [e.com/a, e.com/b]}, spec: {syncPolicy: {automated: {}}}}
  templatePatch: |
    metadata:
      labels: {$patch: replace, new: x}
      $deleteFromPrimitiveList/finalizers: [e.com/a]
    spec:
      syncPolicy: {$patch: delete}
a patch is read without regard to case:
  generators: *one
  templatePatch: "spec: {source: {TargetRevision: v1, Path: lost}}"
an empty patch:
  generators: *one
  templatePatch: "{{if false}}spec: {}{{end}}"
a patch of the wrong type:
  generators: *one
  templatePatch: "metadata: {labels: {count: 1}}"
a patch that is not YAML:
  generators: *one
  templatePatch: "spec: [{{.name}}"
a legacy patch:
  goTemplate: false
  generators: *one
  template: {metadata: {name: case}}
  templatePatch: "spec: {destination: {namespace: '{{name}}'}}"

duplicate names are left out:
  generators: [list: {elements: [{name: a}, {name: b}, {name: a}]}]
an Application needs a name:
  generators: [list: {elements: [{name: ""}, {name: b}]}]
  template: {metadata: {name: "{{.name}}"}}
a project must exist:
  generators: [list: {elements: [{name: a, p: team}, {name: b, p: nowhere}, {name: c, p: ""}]}]
  template: {spec: {project: "{{.p}}"}}
a destination is one known cluster:
  generators:
    - list:
        elements:
          - {name: by-name, cluster: Dev_One, server: ""}
          - {name: by-server, cluster: "", server: "https://prod.test/"}
          - {name: local, cluster: in-cluster, server: ""}
          - {name: both, cluster: prod, server: "https://prod.test"}
          - {name: neither, cluster: "", server: ""}
          - {name: unknown-name, cluster: nowhere, server: ""}
          - {name: unknown-server, cluster: "", server: "https://nowhere.test"}
  template: {spec: {destination: {name: "{{.cluster}}", server: "{{.server}}"}}}
a name that the API server refuses:
  generators: [list: {elements: [{name: Upper}, {name: lower}]}]
