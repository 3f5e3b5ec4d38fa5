# Directories of YAML, JSON and Jsonnet.

.a: &a "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
.b: &b "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}"

flat: {source: {path: plain}}
recursive: {source: {path: plain, directory: {recurse: true}}}
any-extension: {source: {path: plain, directory: {disableExtensionFilter: true, include: "*.txt"}}}
walk-order:
  source: {directory: {recurse: true}}
  files:
    a.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {from: file}}"
    a/z.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {from: folder}}"
linked:
  source: {directory: {recurse: true}}
  links: {file.yaml: ../../plain/one.yaml, folder: ../../plain/below, dangling.yaml: absent}
include-crosses-folders: {source: {path: plain, directory: {recurse: true, include: "*.yaml"}}}
include-alternatives: {source: {path: plain, directory: {recurse: true, include: "{one.yaml,below/s*}"}}}
exclude-wins: {source: {path: plain, directory: {recurse: true, include: "below/*", exclude: "*/further/*"}}}
include-malformed: {source: {path: plain, directory: {include: "[a"}}}
exclude-malformed: {source: {path: plain/below, directory: {exclude: "[a"}}}

skip-marker:
  files: {a.yaml: *a, b.yaml: "# +argocd:skip-file-rendering\napiVersion: v1\nkind: {{ broken\nmetadata:"}
byte-order-mark:
  files: {a.yaml: "\uFEFFapiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\n"}
utf-16: {source: {path: generated/utf-16}}
too-large: {source: {path: generated/large}}

empty-documents:
  files: {a.yaml: "---\n# Nothing.\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\nnull\n---\n", b.yaml: ""}
unrelated-yaml:
  files: {a.yaml: *a, values.yaml: "replicas: 3", list.yaml: "- a", broken.yaml: "a: ["}
unrelated-before-object:
  files: {a.yaml: "replicas: 3\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"}
unrelated-after-object:
  files: {a.yaml: "{apiVersion: v1, kind: ConfigMap}\n---\nreplicas: 3\n"}
broken-manifest:
  files: {a.yaml: *a, b.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b\n"}
yaml-of-1-1:
  files:
    a.yaml: |
      apiVersion: example.com/v1
      kind: Widget
      metadata: {name: a}
      spec: {base: &base {octal: 010, switch: on, large: 1e3}, merged: {<<: *base, date: 2024-01-01}}
json-twice:
  files: {a.json: '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}} {"apiVersion": "v1", "kind": "ConfigMap"}'}
json-unrelated:
  files: {a.yaml: *a, package.json: '{"name": "a"}'}
json-empty:
  files: {a.yaml: *a, b.json: ""}

jsonnet-variables:
  source:
    directory:
      jsonnet:
        libs: [jsonnet/lib]
        extVars: [{name: text, value: $ARGOCD_APP_NAME}, {name: code, value: "{ n: 1 + 1 }", code: true}]
        tlas: [{name: name, value: top}, {name: count, value: "2", code: true}]
  files:
    main.jsonnet: |
      local map = import 'map.libsonnet';
      function(name, count) [
        map('%s-%d' % [name, index], {
          text: std.extVar('text'),
          code: std.toString(std.extVar('code')),
          near: importstr 'near.txt',
        })
        for index in std.range(1, count)
      ]
    near.txt: "n\u00e9ar"
jsonnet-library-functions:
  files:
    main.jsonnet: |
      (import '../../jsonnet/lib/map.libsonnet')('a', {
        yaml: std.manifestYamlDoc({ b: [1, 'two', { c: null }], a: 0.5 }),
        json: std.manifestJsonEx({ b: [1], a: {} }, '  '),
        parsed: std.toString(std.parseYaml('a: [1, b]')),
        digests: std.md5('a') + std.sha256('a') + std.base64('a'),
        format: '%05.2f %s %x' % [3.14159, [1], 255],
      })
jsonnet-fails: {files: {main.jsonnet: "error 'no'"}}
jsonnet-import-missing: {files: {main.jsonnet: "import 'absent.libsonnet'"}}
jsonnet-gives-no-object: {files: {main.jsonnet: "{ a: 1 }"}}
jsonnet-library-outside: {source: {path: plain, directory: {jsonnet: {libs: [../..]}}}}

plugin: {source: {path: plain, plugin: {name: absent}}}
