# The scmProvider generator, against the forge in tests/support.
.token: &token {secretName: forge, key: token}
.providers:
  github: &github {api: "https://forge.example.com/github", organization: acme, tokenRef: *token}
  gitlab: &gitlab {api: "https://forge.example.com/gitlab", group: acme/platform, includeSubgroups: true, tokenRef: *token}
  gitea: &gitea {api: "https://forge.example.com/gitea", owner: acme, tokenRef: *token}
  bitbucketServer: &bitbucketServer {api: "https://forge.example.com/stash", project: acme, bearerToken: {tokenRef: *token}}
  bitbucket: &bitbucket {owner: acme, user: ci, appPasswordRef: *token}
  azureDevOps: &azureDevOps {api: "https://forge.example.com/azure", organization: acme, teamProject: My Team, accessTokenRef: *token}
  awsCodeCommit: &awsCodeCommit {region: eu-west-1}
.row: &row
  metadata:
    name: "case-{{.repository}}-{{.branchNormalized}}"
    annotations: {row: "{{toJson .}}", id: "{{.repository_id}}"}
.legacy: &legacy
  goTemplate: false
  template:
    metadata:
      name: "case-{{repository}}-{{branchNormalized}}"
      annotations: {row: "{{organization}} {{url}} {{branch}} {{sha}} {{short_sha}} {{short_sha_7}} {{labels}} {{values.v}}"}
.paths: &paths
  - {pathsExist: [deploy/, deploy/app one.yaml]}
  - {repositoryMatch: app, pathsDoNotExist: [README.md]}

github gives default branches:
  generators: [scmProvider: {github: *github}]
  template: *row
github gives all branches to a legacy template:
  generators: [scmProvider: {github: {<<: *github, allBranches: true}, cloneProtocol: https, values: {v: "{{repository}}!"}}]
  <<: *legacy
github filters by path:
  generators: [scmProvider: {github: {<<: *github, allBranches: true}, filters: *paths}]
  template: *row

gitlab gives default branches:
  generators: [scmProvider: {gitlab: *gitlab}]
  template: *row
gitlab gives all branches to a legacy template:
  generators: [scmProvider: {gitlab: {<<: *gitlab, allBranches: true}, cloneProtocol: https, values: {v: "{{repository}}!"}}]
  <<: *legacy
gitlab filters by path:
  generators: [scmProvider: {gitlab: {<<: *gitlab, allBranches: true}, filters: *paths}]
  template: *row

gitea gives default branches:
  generators: [scmProvider: {gitea: *gitea, filters: [repositoryMatch: ap]}]
  template: *row
gitea gives all branches to a legacy template:
  generators: [scmProvider: {gitea: {<<: *gitea, allBranches: true}, cloneProtocol: https, values: {v: "{{repository}}!"}}]
  <<: *legacy
gitea filters by path:
  generators: [scmProvider: {gitea: {<<: *gitea, allBranches: true}, filters: *paths}]
  template: *row

bitbucketServer gives default branches:
  generators: [scmProvider: {bitbucketServer: *bitbucketServer}]
  template: *row
bitbucketServer gives all branches to a legacy template:
  generators: [scmProvider: {bitbucketServer: {<<: *bitbucketServer, allBranches: true}, cloneProtocol: https, values: {v: "{{repository}}!"}}]
  <<: *legacy
bitbucketServer filters by path:
  generators: [scmProvider: {bitbucketServer: {<<: *bitbucketServer, allBranches: true}, filters: *paths}]
  template: *row

bitbucket gives default branches:
  generators: [scmProvider: {bitbucket: *bitbucket}]
  template: *row
bitbucket gives all branches to a legacy template:
  generators: [scmProvider: {bitbucket: {<<: *bitbucket, allBranches: true}, cloneProtocol: https, values: {v: "{{repository}}!"}}]
  <<: *legacy
bitbucket filters by path:
  generators: [scmProvider: {bitbucket: {<<: *bitbucket, allBranches: true}, filters: *paths}]
  template: *row

azureDevOps gives default branches:
  generators: [scmProvider: {azureDevOps: *azureDevOps}]
  template: *row
azureDevOps gives all branches to a legacy template:
  generators: [scmProvider: {azureDevOps: {<<: *azureDevOps, allBranches: true}, cloneProtocol: https, values: {v: "{{repository}}!"}}]
  <<: *legacy
azureDevOps filters by path:
  generators: [scmProvider: {azureDevOps: {<<: *azureDevOps, allBranches: true}, filters: *paths}]
  template: *row

awsCodeCommit gives default branches:
  generators: [scmProvider: {awsCodeCommit: *awsCodeCommit}]
  template: *row
awsCodeCommit gives all branches to a legacy template:
  generators: [scmProvider: {awsCodeCommit: {<<: *awsCodeCommit, allBranches: true}, cloneProtocol: https, values: {v: "{{repository}}!"}}]
  <<: *legacy
awsCodeCommit filters by path:
  generators: [scmProvider: {awsCodeCommit: {<<: *awsCodeCommit, allBranches: true}, filters: *paths}]
  template: *row

an empty repository fails gitea:
  generators: [scmProvider: {gitea: *gitea}]
  template: *row
archived repositories can be left out:
  generators: [scmProvider: {github: {<<: *github, excludeArchivedRepos: true}}]
  template: *row
a missing organisation is an error:
  generators: [scmProvider: {github: {<<: *github, organization: missing}}]
  template: *row
a refused login is an error:
  generators: [scmProvider: {github: {api: "https://forge.example.com/github", organization: acme}}]
  template: *row
a missing token is an error:
  generators: [scmProvider: {github: {<<: *github, tokenRef: {secretName: none, key: token}}}]
  template: *row
an unknown protocol is an error:
  generators: [scmProvider: {github: *github, cloneProtocol: ftp}]
  template: *row
a malformed pattern is an error:
  generators: [scmProvider: {github: *github, filters: [repositoryMatch: "("]}]
  template: *row
no provider is an error:
  generators: [scmProvider: {cloneProtocol: ssh}]
  template: *row
a branch must pass one filter of each group:
  generators: [scmProvider: {github: {<<: *github, allBranches: true}, filters: [labelMatch: ^go$, repositoryMatch: example, branchMatch: "^(main|feature)"]}]
  template: *row
an empty filter is no filter:
  generators: [scmProvider: {github: *github, filters: [{}, labelMatch: web]}]
  template: *row
gitlab selects by topic:
  generators: [scmProvider: {gitlab: {<<: *gitlab, topic: web}}]
  template: *row
gitlab leaves out subgroups:
  generators: [scmProvider: {gitlab: {<<: *gitlab, includeSubgroups: false}}]
  template: *row
gitlab gives only archived projects when asked to include them:
  generators: [scmProvider: {gitlab: {<<: *gitlab, includeArchivedRepos: true}}]
  template: *row
bitbucketServer takes a password:
  generators: [scmProvider: {bitbucketServer: {api: "https://forge.example.com/stash/rest", project: acme, basicAuth: {username: ci, passwordRef: *token}}}]
  template: *row
awsCodeCommit selects by tag under a role:
  generators: [scmProvider: {awsCodeCommit: {<<: *awsCodeCommit, role: "arn:aws:iam::222222222222:role/reader", tagFilters: [{key: go}, {key: service, value: "no"}, {key: service, value: "yes"}]}, cloneProtocol: https-fips}]
  template: *row
a numeric id is selected by its digits:
  generators: [{scmProvider: {gitlab: *gitlab}, selector: {matchLabels: {repository_id: "1296269"}}}]
  template: *row
a numeric id stays literal in a legacy template:
  goTemplate: false
  generators: [scmProvider: {gitlab: *gitlab}]
  template: {metadata: {name: "case-{{repository}}", annotations: {id: "{{repository_id}}"}}}
a legacy matrix prints a numeric id:
  goTemplate: false
  generators: [matrix: {generators: [scmProvider: {gitlab: *gitlab}, list: {elements: [{k: v}]}]}]
  template: {metadata: {name: "case-{{repository}}", annotations: {id: "{{repository_id}}"}}}
each repository's pull requests:
  generators:
    - matrix:
        generators:
          - scmProvider: {gitlab: *gitlab, filters: [labelMatch: .]}
          - pullRequest: {gitlab: {api: "https://forge.example.com/gitlab", project: "{{.repository_id}}", tokenRef: *token}}
  template: {metadata: {name: "case-{{.repository}}-{{.number}}", annotations: {row: "{{toJson .}}"}}}
