# Each case is a set's spec. Its template is laid over the one that `set` in tests/support gives.
# Keys that start with a dot only hold anchors.
.everything: &everything {metadata: {annotations: {row: "{{toJson .}}"}}}
.legacy: &legacy {goTemplate: false, template: {metadata: {name: "case-{{name}}"}}}
.git: &git {repoURL: "https://git.example.com/apps.git", revision: HEAD}
.dirs: &dirs {<<: *git, directories: [{path: apps/*}]}
.by-directory: &by-directory
  metadata: {name: "case-{{normalize .path.path}}", annotations: {row: "{{toJson .}}"}}

list elements are taken as they are:
  generators: [list: {elements: [{name: a, size: 1000000, on: true, deep: {list: [1, x]}}]}]
  template: {metadata: {annotations: {row: "{{toJson .}}", printed: "{{.size}} {{.deep}} {{.absent}}"}}}
list elementsYaml is appended:
  generators: [list: {elements: [{name: a}], elementsYaml: "- {name: b, flag: yes, octal: 010}"}]
  template: *everything
list elementsYaml must be a list:
  generators: [list: {elements: [], elementsYaml: "name: b"}]
list without elements is empty:
  generators: [list: {elements: []}]
legacy list flattens values:
  goTemplate: false
  generators: [list: {elements: [{name: a, values: {k: v}}], elementsYaml: "- {name: b, values: {k: v}, count: 1}"}]
  template: {metadata: {name: "case-{{ name }}", annotations: {k: "{{values.k}} {{ count }} {{}}"}}}
legacy list refuses a number:
  <<: *legacy
  generators: [list: {elements: [{name: a, count: 1}]}]
every kind of one entry runs:
  generators: [{list: {elements: [{name: a}]}, clusters: {selector: {matchLabels: {env: prod}}}}]

clusters include the local one:
  generators: [clusters: {}]
  template: {metadata: {name: "case-{{.nameNormalized}}", annotations: {row: "{{toJson .}}"}}}
clusters by expression:
  generators: [clusters: {selector: {matchExpressions: [{key: region, operator: DoesNotExist}]}}]
  template: {metadata: {name: "case-{{.nameNormalized}}"}, spec: {destination: {server: "{{.server}}"}}}
clusters overwrite the secret type:
  generators: [clusters: {selector: {matchLabels: {argocd.argoproj.io/secret-type: other}}}]
  template: {metadata: {name: "case-{{.nameNormalized}}"}}
clusters refuse a bad label value:
  generators: [clusters: {selector: {matchLabels: {env: "a b"}}}]
cluster labels are a map of strings:
  generators: [clusters: {selector: {matchLabels: {env: prod}}, values: {a: b}}]
  template:
    metadata:
      annotations:
        missing: '[{{index .metadata.labels "no"}}] [{{.metadata.labels.no}}] [{{index .values "no"}}]'
        types: "{{typeOf .metadata.labels}} {{typeOf .metadata}} {{typeOf .values}} {{.metadata.annotations}}"
cluster labels are refused by hasKey:
  generators: [clusters: {selector: {matchLabels: {env: prod}}}]
  template: {metadata: {annotations: {has: '{{hasKey .metadata.labels "env"}}'}}}
cluster values do not see each other:
  generators: [clusters: {selector: {matchLabels: {env: prod}}, values: {a: "{{.name}}", b: "{{.values.a}}"}}]
  template: *everything
legacy clusters:
  goTemplate: false
  generators: [clusters: {values: {a: "{{name}}-{{values.b}}", b: x}}]
  template:
    metadata:
      name: "case-{{nameNormalized}}"
      annotations: {all: "{{server}} {{project}} {{metadata.labels.example.com/tier}} {{metadata.annotations.folder}} {{values.a}}"}
clusters as one flat list:
  generators: [clusters: {flatList: true, selector: {matchLabels: {env: prod}}, values: {v: "{{.name}}"}}]
  template:
    metadata:
      name: case
      annotations: {row: "{{toJson .}}", types: "{{typeOf .clusters}}{{range .clusters}} {{typeOf .values}}{{end}}"}
an empty flat list:
  generators: [clusters: {flatList: true, selector: {matchLabels: {env: none}}}]
  template: {metadata: {name: case, annotations: {row: "{{toJson .}} {{len .clusters}}"}}}

directories one level deep:
  generators: [git: *dirs]
  template: *by-directory
directories with an exclusion first:
  generators: [git: {<<: *git, directories: [{path: apps/web, exclude: true}, {path: "*/*"}, {path: "apps/*/*/**"}]}]
  template: *by-directory
directories win over files:
  generators: [git: {<<: *git, directories: [{path: "e?pt[x-z]"}], files: [{path: root.yaml}]}]
  template: *by-directory
directories under a prefix:
  generators: [git: {<<: *dirs, pathParamPrefix: app, values: {type: "{{typeOf .app.path.segments}}"}}]
  template: {metadata: {name: "case-{{.app.path.basenameNormalized}}", annotations: {row: "{{toJson .}}"}}}
legacy directories:
  goTemplate: false
  generators: [git: {<<: *dirs, pathParamPrefix: p}]
  template:
    metadata: {name: "case-{{p.path.basenameNormalized}}", annotations: {all: "{{p.path}} {{p.path[0]}} {{p.path[2]}} {{p.path.basename}} {{path}}"}}
a star in a file pattern crosses slashes:
  generators: [git: {<<: *git, files: [{path: "apps/*/config.*"}]}]
  template: *everything
files less exclusions:
  generators: [git: {<<: *git, files: [{path: "*/overlays/*", exclude: true}, {path: apps/web}, {path: root.yaml}]}]
  template: *everything
an empty file is one row:
  generators: [git: {<<: *git, files: [{path: empty/config.yaml}]}]
  template: *by-directory
a linked file is followed:
  generators: [git: {<<: *git, files: [{path: linked/config.yaml}]}]
  template: *everything
a broken file fails the set:
  generators: [git: {<<: *git, files: [{path: root.yaml}, {path: broken/*}]}]
legacy files are flattened:
  goTemplate: false
  generators: [git: {<<: *git, files: [{path: apps/web/config.yaml}, {path: root.yaml}]}]
  template:
    metadata:
      name: "case-{{name}}"
      annotations:
        all: "{{replicas}} {{ratio}} {{enabled}} {{nothing}} {{ports.1}} {{owner.team}} {{owner.tags}}"
        path: "{{path}} {{path[0]}} {{path.filename}} {{path.filenameNormalized}} {{path.basenameNormalized}}"
git needs a pattern:
  generators: [git: *git]
git needs a revision that exists:
  generators: [git: {<<: *dirs, revision: nowhere}]
git needs a project that exists:
  generators: [git: *dirs]
  template: {spec: {project: nowhere}}

selectors see flattened parameters:
  generators:
    - list: {elements: [{name: a, v: {size: 1000000, list: [x]}}, {name: b, v: {size: 2, list: [x]}}, {name: c}]}
      selector: {matchLabels: {v.size: "1e+06", v.list.0: x}}
selectors take any value:
  generators:
    - clusters: {}
      selector: {matchExpressions: [{key: server, operator: NotIn, values: ["https://kubernetes.default.svc"]}, {key: metadata.labels.region, operator: Exists}]}
selectors see path segments as one value:
  generators: [{git: *dirs, selector: {matchLabels: {path.segments: "[apps web]"}}}]
  template: *by-directory
selectors need valid keys:
  generators: [{list: {elements: [{name: a}]}, selector: {matchLabels: {"path[0]": a}}}]

the first child of a matrix wins:
  generators:
    - matrix:
        generators:
          - list: {elements: [{name: a, m: {x: 1, list: [1], none: ""}, gone: null, s: text}]}
          - list: {elements: [{name: b, m: {x: 2, z: 3, list: [2, 3], none: full}, gone: here, s: {a: b}}]}
  template: *everything
a matrix fills its second child:
  generators:
    - matrix:
        generators:
          - clusters: {selector: {matchLabels: {env: dev}}}
          - git:
              repoURL: "{{.metadata.annotations.repo}}"
              revision: HEAD
              directories: [path: "{{.metadata.annotations.folder}}/*"]
              values: {early: "{{.name}}", late: "{{.path.basename}}", both: "{{.name}} {{.path.basename}}"}
  template: *by-directory
a matrix makes elements from a file:
  generators:
    - matrix:
        generators:
          - git: {<<: *git, files: [{path: root.yaml}], pathParamPrefix: file}
          - list: {elements: [], elementsYaml: '{{range .elements}}- {item: {{.name}}}{{"\n"}}{{end}}'}
  template: {metadata: {name: "case-{{.item}}"}}
a matrix leaves its child's selector unfilled:
  generators:
    - matrix:
        generators:
          - list: {elements: [{want: a}]}
          - {list: {elements: [{name: a}, {name: b}]}, selector: {matchExpressions: [{key: name, operator: NotIn, values: ["{{.want}}", b]}]}}
a matrix fills a cluster selector:
  generators:
    - matrix:
        generators:
          - list: {elements: [{key: env, want: prod, values: {}}]}
          - clusters: {selector: {matchLabels: {"{{.key}}": "{{.want}}"}}}
  template: *everything
a matrix fills a nested matrix early:
  generators:
    - matrix:
        generators:
          - list: {elements: [{name: p}]}
          - matrix: {generators: [list: {elements: [{w: q}]}, list: {elements: [{z: "{{.name}}-{{.w}}"}]}]}
  template: *everything
a matrix with an empty first child reads nothing:
  generators: [matrix: {generators: [list: {elements: []}, git: {<<: *dirs, revision: nowhere}]}]
a matrix needs two children:
  generators: [matrix: {generators: [list: {elements: [{name: a}]}]}]
a child holds one generator:
  generators: [matrix: {generators: [{list: {elements: [{name: a}]}, clusters: {}}, list: {elements: [{x: a}]}]}]
a legacy matrix prints what is not a string:
  goTemplate: false
  generators:
    - matrix:
        generators:
          - list: {elements: [], elementsYaml: "- {name: a, count: 2000000, m: {k: [1, null]}}"}
          - list: {elements: [{name: a, other: "{{name}}!"}]}
  template: {metadata: {name: "case-{{name}}", annotations: {all: "{{count}} {{m}} {{other}}"}}}
a legacy matrix refuses a clash:
  <<: *legacy
  generators: [matrix: {generators: [list: {elements: [{name: a}]}, list: {elements: [{name: b}]}]}]

later children of a merge win:
  generators:
    - merge:
        mergeKeys: [name]
        generators:
          - list: {elements: [{name: a, m: {x: 1, z: 1}, flag: true}, {name: b, m: {x: 1}}]}
          - list: {elements: [{name: a, m: {x: 2}, flag: false}, {name: unmatched}]}
          - list: {elements: [{name: a, m: {x: 3}}]}
  template: *everything
a missing merge key equals a missing one:
  generators:
    - merge:
        mergeKeys: [v.k]
        generators: [list: {elements: [{name: a, v: {k: "1"}}]}, list: {elements: [{added: x, v: {k: "2"}}]}]
  template: *everything
a merge of cluster values:
  generators:
    - merge:
        mergeKeys: [server]
        generators:
          - clusters: {values: {a: base, b: base}}
          - clusters: {selector: {matchLabels: {env: prod}}, values: {b: prod}}
  template: {metadata: {name: "case-{{.nameNormalized}}", annotations: {values: "{{.values}} {{typeOf .values}}"}}}
a merge refuses repeated keys:
  generators: [merge: {mergeKeys: [k], generators: [list: {elements: [{name: a, k: x}, {name: b, k: x}]}, list: {elements: []}]}]
a legacy merge:
  goTemplate: false
  generators:
    - merge:
        mergeKeys: [values.k]
        generators:
          - list: {elements: [{name: a, values: {k: "1"}}, {name: b, values: {k: "2"}}]}
          - list: {elements: [{extra: x, values: {k: "2"}}]}
  template: {metadata: {name: "case-{{name}}", annotations: {extra: "{{extra}}"}}}
