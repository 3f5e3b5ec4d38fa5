# Requests to webhook receivers. `sign` is the header that gets the body's signature, and `to` is a
# receiver's name. The Warehouses are of another shard, so that none is ever polled.
warehouses:
  main: {git: {repoURL: "https://git.example.com/shop/app"}}
  release: {git: {repoURL: "https://git.example.com/shop/app.git", branch: release}}
  over-ssh: {git: {repoURL: "git@git.example.com:shop/app.git", branch: main}}
  charts-only: {git: {repoURL: "https://git.example.com/shop/app", includePaths: [charts], excludePaths: [charts/README]}}
  tags: {git: {repoURL: "https://git.example.com/shop/app", commitSelectionStrategy: SemVer, semverConstraint: ^1.0.0}}
  nightly: {git: {repoURL: "https://git.example.com/shop/app", commitSelectionStrategy: Lexical, allowTagsRegexes: [^nightly]}}
  elsewhere: {git: {repoURL: "https://git.example.com/shop/other"}}
  image: {image: {repoURL: registry.example.com/shop/app, constraint: ^1.0.0}}
  latest: {image: {repoURL: registry.example.com/shop/app, imageSelectionStrategy: Digest, constraint: latest}}
  virtual: {image: {repoURL: registry.example.com/all/app}}
  hub: {image: {repoURL: docker.io/shop/app, imageSelectionStrategy: Lexical, ignoreTagsRegexes: [^tmp]}}
  chart: {chart: {repoURL: "oci://registry.example.com/shop/chart", semverConstraint: ^2.0.0}}

receivers:
  - {name: artifactory, artifactory: {}}
  - {name: virtual, artifactory: {virtualRepoName: all}}
  - {name: azure, azure: {}}
  - {name: bitbucket, bitbucket: {}}
  - {name: dockerhub, dockerhub: {}}
  - {name: gitea, gitea: {}}
  - {name: github, github: {}}
  - {name: gitlab, gitlab: {}}
  - {name: harbor, harbor: {}}
  - {name: quay, quay: {}}
  - name: generic
    generic:
      actions:
        - action: Refresh
          whenExpression: request.header('X-Kind') == 'name'
          parameters: {prefix: ma}
          targetSelectionCriteria: [{kind: Warehouse, name: "${{ params.prefix + request.body.rest }}"}]
        - action: Refresh
          whenExpression: "'label' in request.headers('x-kind')"
          targetSelectionCriteria:
            - {kind: Warehouse, labelSelector: {matchLabels: {own-name: "${{ request.params('name') }}"}}}
            - {kind: Warehouse, labelSelector: {matchExpressions: [{key: own-name, operator: In, values: [hub]}]}}
        - action: Refresh
          whenExpression: request.header('X-Kind') == 'url'
          targetSelectionCriteria:
            - kind: Warehouse
              indexSelector: {matchIndices: [{key: subscribedURLs, operator: Equals, value: "${{ normalizeImage(request.body.image) }}"}]}
        - action: Refresh
          whenExpression: "request.header('X-Kind') == 'text' ? 'true' : false"
          targetSelectionCriteria: [{kind: Warehouse}]

anchors:
  - &github {to: github, sign: X-Hub-Signature-256, headers: {X-GitHub-Event: push}}
  - &repository {clone_url: "https://git.example.com/Shop/App.git", ssh_url: "git@git.example.com:shop/app.git"}
  - &push {ref: refs/heads/main, repository: *repository, commits: [{modified: [README]}]}
  - &gitlab {to: gitlab, headers: {X-Gitlab-Token: the-secret, X-Gitlab-Event: Push Hook}}
  - &project {git_http_url: "https://git.example.com/shop/app.git", git_ssh_url: "git@git.example.com:shop/app.git"}
  - &gitea {to: gitea, sign: X-Hub-Signature-256, headers: {X-Gitea-Event: push}}
  - &bitbucket {to: bitbucket, sign: X-Hub-Signature}
  - &acr {to: azure, headers: {User-Agent: AzureContainerRegistry/1}}
  - &devops {to: azure, headers: {User-Agent: VSServices/19}}
  - &artifactory {to: artifactory, sign: X-Jfrog-Event-Auth}
  - &pushed {domain: docker, event_type: pushed, jpd_origin: "https://registry.example.com", data: {image_type: docker, repo_key: shop, path: app/1.2.0/manifest.json, tag: 1.2.0}}
  - &harbor {to: harbor, headers: {Authorization: the-secret}}
  - &pull "https://git.example.com/shop/app/pull/7"

deliveries:
  an unknown path: {path: /github/0000, body: {}}
  an oversized body: {<<: *github, padding: 2097153}
  github ping: {<<: *github, headers: {X-GitHub-Event: ping}, body: {zen: z}}
  github push: {<<: *github, body: *push}
  github push, forged: {<<: *github, key: other, body: *push}
  github push, unsigned: {<<: *github, sign: null, body: *push}
  github push of a watched path: {<<: *github, body: {<<: *push, head_commit: {removed: [charts/a.yaml]}}}
  github push of an excluded path: {<<: *github, body: {<<: *push, commits: [{added: [charts/README]}]}}
  github push of no commits: {<<: *github, body: {<<: *push, commits: []}}
  github push to a branch: {<<: *github, body: {<<: *push, ref: refs/heads/release}}
  github push to an unwatched branch: {<<: *github, body: {<<: *push, ref: refs/heads/feature}}
  github push of a version: {<<: *github, body: {<<: *push, ref: refs/tags/v1.4.0}}
  github push of a version out of range: {<<: *github, body: {<<: *push, ref: refs/tags/v2.0.0}}
  github push of another tag: {<<: *github, body: {<<: *push, ref: refs/tags/nightly-7}}
  github push that is no JSON: {<<: *github, text: "payload=%7B"}
  github event that is unknown: {<<: *github, headers: {X-GitHub-Event: star}, body: {}}
  github package:
    <<: *github
    headers: {X-GitHub-Event: package}
    body: {action: published, package: &package {package_type: CONTAINER, package_version: {package_url: "registry.example.com/shop/app:1.2.0", container_metadata: {tag: {name: 1.2.0}}}}}
  github registry package: {<<: *github, headers: {X-GitHub-Event: registry_package}, body: {action: updated, registry_package: *package}}
  github package without a tag:
    <<: *github
    headers: {X-GitHub-Event: package}
    body: {action: published, package: {package_type: CONTAINER, package_version: {package_url: "registry.example.com/shop/app:"}}}
  github package of npm: {<<: *github, headers: {X-GitHub-Event: package}, body: {action: published, package: {<<: *package, package_type: npm}}}
  github package without a version: {<<: *github, headers: {X-GitHub-Event: package}, body: {action: published, package: {}}}
  github pull request closed: {<<: *github, headers: {X-GitHub-Event: pull_request}, body: {action: closed, pull_request: {html_url: *pull}}}
  github pull request opened: {<<: *github, headers: {X-GitHub-Event: pull_request}, body: {action: opened, pull_request: {html_url: *pull}}}
  github push to the cluster's receiver: {<<: *github, to: everyone, body: *push}
  gitlab push: {<<: *gitlab, body: {object_kind: push, ref: refs/heads/main, repository: *project, total_commits_count: 1, commits: [{added: [a]}]}}
  gitlab push that was cut: {<<: *gitlab, body: {object_kind: push, ref: refs/heads/main, repository: *project, total_commits_count: 21, commits: [{added: [a]}]}}
  gitlab tag: {<<: *gitlab, headers: {X-Gitlab-Token: the-secret, X-Gitlab-Event: Tag Push Hook}, body: {ref: refs/tags/v1.0.1, repository: *project}}
  gitlab merge: {<<: *gitlab, headers: {X-Gitlab-Token: the-secret, X-Gitlab-Event: Merge Request Hook}, body: {object_attributes: {action: merge, url: *pull}}}
  gitlab with another token: {<<: *gitlab, headers: {X-Gitlab-Token: other, X-Gitlab-Event: Note Hook}, body: {}}
  gitlab event that is unknown: {<<: *gitlab, headers: {X-Gitlab-Token: the-secret, X-Gitlab-Event: Note Hook}, body: {}}
  gitea push: {<<: *gitea, body: {<<: *push, repository: {clone_url: "https://git.example.com/shop/app.git"}, total_commits: 1}}
  gitea push that was cut: {<<: *gitea, body: {<<: *push, repository: {clone_url: "https://git.example.com/shop/app.git"}, total_commits: 6}}
  gitea push, forged: {<<: *gitea, key: other, body: *push}
  gitea pull request: {<<: *gitea, headers: {X-Gitea-Event: pull_request}, body: {action: closed, pull_request: {html_url: *pull}}}
  gitea event that is unknown: {<<: *gitea, headers: {X-Gitea-Event: fork}, body: {}}
  bitbucket push:
    <<: *bitbucket
    headers: {X-Event-Key: "repo:push"}
    body: {repository: {links: {html: {href: "https://git.example.com/shop/app"}}}, push: {changes: [{new: {type: branch, name: release}}, {new: null}, {new: {type: tag, name: v1.1.0}}]}}
  bitbucket server push:
    <<: *bitbucket
    headers: {X-Event-Key: "repo:refs_changed"}
    body: {repository: {links: {clone: [{href: "https://git.example.com/shop/app.git"}]}}, changes: [{ref: {id: refs/heads/master}}]}
  bitbucket pull request: {<<: *bitbucket, headers: {X-Event-Key: "pullrequest:rejected"}, body: {pullrequest: {links: {html: {href: *pull}}}}}
  bitbucket server pull request: {<<: *bitbucket, headers: {X-Event-Key: "pr:merged"}, body: {pullRequest: {links: {self: [{href: *pull}]}}}}
  bitbucket, forged: {<<: *bitbucket, key: other, headers: {X-Event-Key: "repo:push"}, body: {}}
  bitbucket event that is unknown: {<<: *bitbucket, headers: {X-Event-Key: "repo:fork"}, body: {}}
  acr ping: {<<: *acr, body: {action: ping}}
  acr push: {<<: *acr, body: {action: push, request: {host: registry.example.com}, target: {repository: shop/app, tag: latest}}}
  acr deletion: {<<: *acr, body: {action: delete}}
  devops push: {<<: *devops, body: {eventType: git.push, resource: {repository: {remoteUrl: "https://git.example.com/shop/other"}, refUpdates: [{name: refs/heads/main}]}}}
  devops pull request abandoned: {<<: *devops, body: {eventType: git.pullrequest.updated, resource: {status: abandoned, _links: {web: {href: *pull}}}}}
  devops pull request updated: {<<: *devops, body: {eventType: git.pullrequest.updated, resource: {status: active, _links: {web: {href: *pull}}}}}
  azure from a stranger: {to: azure, headers: {User-Agent: curl}, body: {action: ping}}
  artifactory push: {<<: *artifactory, body: *pushed}
  artifactory push to a virtual repository: {<<: *artifactory, to: virtual, body: *pushed}
  artifactory chart: {<<: *artifactory, body: {<<: *pushed, data: {image_type: oci, repo_key: shop, path: chart/2.1.0/manifest.json, tag: 2.1.0}}}
  artifactory deletion: {<<: *artifactory, body: {<<: *pushed, event_type: deleted}}
  artifactory without a path: {<<: *artifactory, body: {<<: *pushed, data: {image_type: docker}}}
  artifactory, forged: {<<: *artifactory, key: other, body: *pushed}
  harbor push: {<<: *harbor, body: {type: PUSH_ARTIFACT, event_data: {resources: [{tag: 1.9.0, resource_url: "registry.example.com/shop/app:1.9.0"}, {tag: latest}]}}}
  harbor scan: {<<: *harbor, body: {type: SCANNING_COMPLETED}}
  harbor without a login: {to: harbor, body: {type: PUSH_ARTIFACT}}
  docker hub push: {to: dockerhub, body: {repository: {repo_name: shop/app}, push_data: {tag: b}}}
  docker hub push of an ignored tag: {to: dockerhub, body: {repository: {repo_name: shop/app}, push_data: {tag: tmp-1}}}
  quay push: {to: quay, body: {docker_url: registry.example.com/shop/chart, updated_tags: [1.0.0, 2.3.0]}}
  quay push that is no JSON: {to: quay, text: "{"}
  generic by name: {to: generic, headers: {X-Kind: name}, body: {rest: in}}
  generic by label: {to: generic, headers: {X-Kind: label}, query: "?name=tags"}
  generic by URL: {to: generic, headers: {X-Kind: url}, body: {image: "Registry.example.com/shop/app:1"}}
  generic that matches nothing: {to: generic, body: {}}
  generic whose name is no text: {to: generic, headers: {X-Kind: name}, body: {rest: 1}}
  generic whose condition is no boolean: {to: generic, headers: {X-Kind: text}, body: {}}
  generic that is no JSON: {to: generic, text: "{"}
