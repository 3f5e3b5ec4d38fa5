apiVersion: kargo.akuity.io/v1alpha1
kind: Warehouse
metadata: {name: app}
spec:
  subscriptions:
  - image: {repoURL: $REGISTRY/app}
  - git: {repoURL: $GIT, commitSelectionStrategy: SemVer, semverConstraint: ^1}
  - chart: {repoURL: $WEB, name: base, semverConstraint: ~0.1}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {replicas: "3", version: "1.10"}
---
apiVersion: kargo.akuity.io/v1alpha1
kind: PromotionTask
metadata: {name: open}
spec:
  steps:
  - uses: git-clone
    config:
      repoURL: $GIT
      checkout: [{branch: main, path: src}, {branch: "out/${{ ctx.stage }}", create: true, path: out}]
---
apiVersion: kargo.akuity.io/v1alpha1
kind: PromotionTask
metadata: {name: close}
spec:
  steps:
  - {uses: git-commit, config: {path: out, message: Done}}
  - {uses: git-push, config: {path: out}}
---
apiVersion: kargo.akuity.io/v1alpha1
kind: PromotionTask
metadata: {name: greet}
spec:
  vars: [{name: who}, {name: colour, value: blue}, {name: mood, value: calm}]
  steps:
  - {uses: compose-output, as: first, config: {text: "${{ vars.who }} ${{ vars.colour }} ${{ vars.mood }}"}}
  - uses: compose-output
    vars: [{name: mood, value: "${{ upper(task.outputs.first.text) }}"}]
    config: {loud: "${{ vars.mood }}", alias: "${{ ctx.meta.step.alias }}", first: "${{ status('first') }}"}
---
apiVersion: kargo.akuity.io/v1alpha1
kind: PromotionTask
metadata: {name: propose}
spec:
  vars: [{name: provider}]
  steps:
  - {uses: file-write, config: {path: out/new, contents: "${{ vars.provider }}"}}
  - {uses: git-commit, config: {path: out, message: "Title\n\nBody"}}
  - {uses: git-push, as: push, config: {path: out, generateTargetBranch: true, provider: "${{ vars.provider }}"}}
  - uses: git-open-pr
    as: open
    config: {repoURL: $GIT, provider: "${{ vars.provider }}", sourceBranch: "${{ task.outputs.push.branch }}", targetBranch: "out/${{ ctx.stage }}"}
  - {uses: git-merge-pr, config: {repoURL: $GIT, provider: "${{ vars.provider }}", prNumber: "${{ task.outputs.open.pr.id }}"}}
  - {uses: git-wait-for-pr, config: {repoURL: $GIT, provider: "${{ vars.provider }}", prNumber: "${{ task.outputs.open.pr.id }}"}}
---
# The steps of Stages, by name. What a case leaves in `out` is compared.
expressions:
- uses: compose-output
  config:
    context: ${{ [ctx.project, ctx.stage, ctx.promotion, ctx.targetFreight.name, ctx.targetFreight.origin.name, ctx.meta.promotion] }}
    variables: ${{ vars.shade }}
    image: ${{ imageFrom("$REGISTRY/app") }}
    commit: ${{ commitFrom("$GIT", warehouse("app")).ID }}
    chart: ${{ chartFrom("$WEB", "base").Version }}
    absent: ${{ imageFrom("other") == nil }}
    retyped: ${{ configMap("settings").version }}
    quoted: ${{ quote(configMap("settings").version) }}
    letter: ${{ "t" }}
    missing: ${{ len(configMap("nowhere")) + len(secret("nowhere")) }}
    mixed: a ${{ 1 + 1 }} b ${% {"c":{"d":1}} %}
    yaml: ${{ asYAML({"a":[1]}) }}
    semver: ${{ [semverDiff("1.0.0", "1.1.0"), semverParse("1.2.3").IncMinor().String()] }}
expression-broken:
- {uses: compose-output, config: {a: "${{ nothing.at.all }}"}}
tasks:
- {task: {name: greet}, as: hello, vars: [{name: who, value: you}]}
- {task: {name: greet}, vars: [{name: who, value: "${{ outputs.hello.loud }}"}, {name: colour, value: green}]}
conditions:
- {uses: fail, as: minor, continueOnError: true, config: {message: minor}}
- {uses: compose-output, if: "${{ failure() }}", config: {a: 1}}
- {uses: fail, config: {message: major}}
- {uses: compose-output, config: {b: 1}}
- {uses: compose-output, if: "${{ always() }}", config: {minor: "${{ status('minor') }}", fine: "${{ success() }}"}}
condition-not-boolean:
- {uses: compose-output, if: "${{ 5 }}", config: {a: 1}}
clone-by-name:
- {uses: git-clone, as: clone, config: {repoURL: $GIT, checkout: [{commit: main, path: a}, {commit: HEAD, path: b}]}}
- {uses: compose-output, config: {was: "${{ stepMetas.clone.Status }}", shared: "${{ len(sharedSecret('nowhere')) }}"}}
clone-alias-repeated:
- {uses: git-clone, config: {repoURL: $GIT, checkout: [{as: a, branch: main, path: x}, {as: a, branch: main, path: z}]}}
config-wrong:
- {uses: copy, config: {inPath: a}}
retries:
- {uses: copy, retry: {errorThreshold: 3}, config: {inPath: nowhere, outPath: b}}
metadata:
- {uses: set-metadata, config: {updates: [{kind: Stage, name: metadata, values: {count: 2, nested: {a: b}}}]}}
- {uses: set-freight-alias, config: {name: "${{ ctx.targetFreight.name }}", alias: renamed}}
files:
- task: {name: open}
- {uses: copy, config: {inPath: src/data, outPath: out/data, ignore: "*.toml\n"}}
- {uses: copy, config: {inPath: src/README, outPath: ../../out/README}}
- {uses: copy, config: {inPath: src/docs, outPath: out/docs}}
- {uses: delete, config: {path: out/data/values.json}}
- {uses: delete, config: {paths: ["out/docs/*.md"], pathsAreGlobs: true}}
- {uses: file-write, config: {path: out/bin/run, contents: "#!/bin/sh\n", permissions: "0640"}}
- {uses: file-write, continueOnError: true, config: {path: out/README, contents: again}}
- {uses: delete, continueOnError: true, config: {path: out/nowhere, strict: true}}
- task: {name: close}
documents:
- task: {name: open}
- {uses: copy, config: {inPath: src/data, outPath: out}}
- uses: yaml-update
  config:
    path: out/values.yaml
    updates: [{key: image.tag, value: "${{ quote('1.10') }}"}, {key: replicas, value: 5}, {key: hosts.1, value: c.example.com}, {key: 'notes.a\.b', value: true}]
- {uses: json-update, config: {path: out/values.json, updates: [{key: image.tag, value: v2}, {key: added.deep, value: 1.5}, {key: hosts.0, value: x}]}}
- {uses: toml-update, config: {path: out/values.toml, updates: [{key: image.tag, value: v2}, {key: replicas, value: 7}]}}
- {uses: yaml-merge, config: {inFiles: [src/data/values.yaml, src/data/more.yaml, nowhere.yaml], outFile: out/merged.yaml, ignoreMissingFiles: true}}
- {uses: yaml-parse, config: {path: out/values.yaml, outputs: [{name: tag, fromExpression: image.tag}, {name: last, fromExpression: "hosts[-1]"}]}}
- {uses: json-parse, config: {path: out/values.json, outputs: [{name: added, fromExpression: added}]}}
- {uses: toml-parse, config: {path: out/values.toml, outputs: [{name: double, fromExpression: replicas * 2}]}}
- {uses: yaml-update, continueOnError: true, config: {path: out/values.yaml, updates: [{key: nowhere, value: 1}]}}
- task: {name: close}
git:
- uses: git-clone
  config:
    repoURL: $GIT
    blobless: true
    author: {name: Robot, email: robot@example.com}
    checkout:
    - {tag: v1.10.0, path: old, as: tagged}
    - {commit: "${{ commitFrom('$GIT').ID }}", path: sparse, sparse: [docs]}
    - {branch: main, path: default}
    - {branch: out/git, create: true, path: out}
- {uses: copy, config: {inPath: sparse, outPath: out}}
- {uses: git-commit, config: {path: out, message: "First\n\n# not a comment"}}
- {uses: git-commit, config: {path: out, message: Nothing}}
- {uses: git-clear, config: {path: out}}
- {uses: copy, config: {inPath: default/docs/deep, outPath: out/deep}}
- {uses: git-commit, config: {path: out, message: Second}}
- {uses: git-tag, config: {path: out, tag: out/v1, message: Tagged}}
- {uses: git-push, config: {path: out}}
- {uses: git-push, config: {path: out, tag: out/v1}}
git-branch-missing:
- {uses: git-clone, config: {repoURL: $GIT, checkout: [{branch: nowhere, path: src}]}}
git-rebase:
- task: {name: open}
- {uses: git-clone, config: {repoURL: $GIT, checkout: [{branch: out/git-rebase, path: rival}]}}
- {uses: file-write, config: {path: rival/theirs, contents: a}}
- {uses: git-commit, config: {path: rival, message: Theirs}}
- {uses: git-push, config: {path: rival}}
- {uses: file-write, config: {path: out/ours, contents: b}}
- {uses: git-commit, as: commit, config: {path: out, message: Ours}}
- {uses: git-push, config: {path: out, targetBranch: out/git-rebase-before, force: true}}
- {uses: git-push, config: {path: out}}
git-conflict:
- task: {name: open}
- {uses: git-clone, config: {repoURL: $GIT, checkout: [{branch: out/git-conflict, path: rival}]}}
- {uses: file-write, config: {path: rival/same, contents: a}}
- {uses: git-commit, config: {path: rival, message: Theirs}}
- {uses: git-push, config: {path: rival}}
- {uses: file-write, config: {path: out/same, contents: b}}
- {uses: git-commit, config: {path: out, message: Ours}}
- {uses: git-push, config: {path: out, targetBranch: out/git-conflict-before}}
- {uses: git-push, config: {path: out}}
pull-github: [{task: {name: open}}, {task: {name: propose}, vars: [{name: provider, value: github}]}]
pull-gitlab: [{task: {name: open}}, {task: {name: propose}, vars: [{name: provider, value: gitlab}]}]
pull-gitea: [{task: {name: open}}, {task: {name: propose}, vars: [{name: provider, value: gitea}]}]
github-push:
- task: {name: open}
- {uses: file-write, config: {path: out/new, contents: a}}
- {uses: git-commit, config: {path: out, message: Replayed}}
- {uses: git-push, config: {path: out, targetBranch: out/github-push-before}}
- {uses: github-push, config: {path: out}}
kustomize:
- task: {name: open}
- uses: kustomize-set-image
  config: {path: src/base, images: [{image: public.ecr.aws/nginx/nginx, tag: "${{ quote('1.10') }}"}, {image: busybox, newName: mirror/busybox, digest: "sha256:abc"}]}
- {uses: kustomize-set-image, config: {path: src/stages/uat}}
- {uses: copy, config: {inPath: src/base/kustomization.yaml, outPath: out/base.yaml}}
- {uses: copy, config: {inPath: src/stages/uat/kustomization.yaml, outPath: out/uat.yaml}}
- {uses: kustomize-build, config: {path: src/stages/test, outPath: out/one.yaml}}
- {uses: kustomize-build, config: {path: src/stages/prod, outPath: out/many}}
- {uses: kustomize-build, config: {path: src/stages/prod, outPath: out/named, outputFormat: kustomize}}
- task: {name: close}
helm:
- task: {name: open}
- uses: helm-template
  config:
    path: src/charts/base
    outPath: out/one.yaml
    releaseName: shop
    valuesFiles: [src/data/values.yaml]
    setValues: [{key: colour, value: green}, {key: text, value: "a,b", literal: true}]
    includeCRDs: true
    kubeVersion: 1.30.0
- {uses: helm-template, config: {path: src/charts/base, outPath: out/tree, releaseName: shop, namespace: other}}
- {uses: helm-template, config: {path: src/charts/base, outPath: out/flat, releaseName: shop, outLayout: flat, useReleaseName: true, disableHooks: true}}
- {uses: helm-template, config: {path: src/charts/base, outPath: out/named, releaseName: shop, useReleaseName: true, includeCRDs: true}}
- task: {name: close}
helm-dependencies:
- task: {name: open}
- uses: file-write
  config:
    path: shop/Chart.yaml
    contents: |
      apiVersion: v2
      name: shop
      version: 1.0.0
      dependencies:
      - name: base
        repository: $WEB
        version: 0.2.0 # pinned
- {uses: helm-update-chart, config: {path: shop, charts: [{repository: $WEB, name: base, version: 0.1.0}]}}
- {uses: copy, config: {inPath: shop/Chart.yaml, outPath: out/Chart.yaml}}
- {uses: delete, config: {path: shop/charts}}
- {uses: helm-template, config: {path: shop, outPath: out/all.yaml, releaseName: shop, buildDependencies: true}}
- task: {name: close}
http:
- uses: http
  config:
    method: POST
    url: $WEB/echo
    queryParams: [{name: q, value: a b&c}]
    headers: [{name: X-Token, value: abc}]
    body: ${{ quote({"a":1}) }}
    successExpression: response.status == 200
    outputs: [{name: all, fromExpression: response.body}, {name: server, fromExpression: "response.header('x-served-by')"}]
- {uses: http, continueOnError: true, config: {url: $WEB/echo, successExpression: "true", failureExpression: "response.body.method == 'GET'"}}
downloads:
- task: {name: open}
- {uses: http-download, config: {url: $WEB/base.tgz, outPath: base.tgz}}
- {uses: http-download, continueOnError: true, config: {url: $WEB/base.tgz, outPath: base.tgz}}
- {uses: http-download, continueOnError: true, config: {url: $WEB/nowhere, outPath: nowhere}}
- {uses: untar, config: {inPath: base.tgz, outPath: out/chart, stripComponents: 1, ignore: "crds/\n"}}
- {uses: untar, config: {inPath: base.tgz, outPath: out/less, ignore: values.yaml}}
- {uses: oci-push, config: {srcRef: "$REGISTRY/app:1.0.0", destRef: "$REGISTRY/copy:plain"}}
- {uses: oci-download, config: {imageRef: "$REGISTRY/copy:plain", outPath: out/layer}}
- task: {name: close}
