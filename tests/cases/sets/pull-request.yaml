# The pullRequest generator, against the forge in tests/support.
.token: &token {secretName: forge, key: token}
.providers:
  github: &github {api: "https://forge.example.com/github", owner: acme, repo: api, tokenRef: *token}
  gitlab: &gitlab {api: "https://forge.example.com/gitlab", project: acme/api, tokenRef: *token}
  gitea: &gitea {api: "https://forge.example.com/gitea", owner: acme, repo: api, tokenRef: *token}
  bitbucketServer: &bitbucketServer {api: "https://forge.example.com/stash", project: acme, repo: api, bearerToken: {tokenRef: *token}}
  bitbucket: &bitbucket {api: "https://forge.example.com/bitbucket/2.0", owner: acme, repo: api, basicAuth: {username: ci, passwordRef: *token}}
  azuredevops: &azuredevops {api: "https://forge.example.com/azure", organization: acme, project: My Team, repo: api, tokenRef: *token}
.row: &row
  metadata:
    name: "case-{{.number}}"
    annotations: {row: "{{toJson .}}", title: "{{.title}}", labels: '{{len .labels}} {{.labels}} {{join "+" .labels}}'}
.legacy: &legacy
  goTemplate: false
  template:
    metadata:
      name: "case-{{number}}"
      annotations:
        row: "{{title}} {{author}} {{branch}} {{branch_slug}} {{target_branch}} {{target_branch_slug}}"
        more: "{{head_sha}} {{head_short_sha}} {{head_short_sha_7}} {{labels}} {{values.v}}"

github gives pull requests:
  generators: [pullRequest: {github: *github}]
  template: *row
github gives them to a legacy template:
  generators: [pullRequest: {github: *github, values: {v: "{{number}}!"}}]
  <<: *legacy
github wants every label:
  generators: [pullRequest: {github: {<<: *github, labels: [team a, preview]}}]
  template: *row
github may find no repository:
  generators: [pullRequest: {github: {<<: *github, repo: missing}, continueOnRepoNotFoundError: true}]
  template: *row

gitlab gives pull requests:
  generators: [pullRequest: {gitlab: *gitlab}]
  template: *row
gitlab gives them to a legacy template:
  generators: [pullRequest: {gitlab: *gitlab, values: {v: "{{number}}!"}}]
  <<: *legacy
gitlab wants every label:
  generators: [pullRequest: {gitlab: {<<: *gitlab, labels: [team a, preview]}}]
  template: *row
gitlab may find no repository:
  generators: [pullRequest: {gitlab: {<<: *gitlab, project: missing}, continueOnRepoNotFoundError: true}]
  template: *row

gitea gives pull requests:
  generators: [pullRequest: {gitea: *gitea}]
  template: *row
gitea gives them to a legacy template:
  generators: [pullRequest: {gitea: *gitea, values: {v: "{{number}}!"}}]
  <<: *legacy
gitea wants every label:
  generators: [pullRequest: {gitea: {<<: *gitea, labels: [team a, preview]}}]
  template: *row
gitea may find no repository:
  generators: [pullRequest: {gitea: {<<: *gitea, repo: missing}, continueOnRepoNotFoundError: true}]
  template: *row

bitbucketServer gives pull requests:
  generators: [pullRequest: {bitbucketServer: *bitbucketServer}]
  template: *row
bitbucketServer gives them to a legacy template:
  generators: [pullRequest: {bitbucketServer: *bitbucketServer, values: {v: "{{number}}!"}}]
  <<: *legacy
bitbucketServer may find no repository:
  generators: [pullRequest: {bitbucketServer: {<<: *bitbucketServer, repo: missing}, continueOnRepoNotFoundError: true}]
  template: *row

bitbucket gives pull requests:
  generators: [pullRequest: {bitbucket: *bitbucket}]
  template: *row
bitbucket gives them to a legacy template:
  generators: [pullRequest: {bitbucket: *bitbucket, values: {v: "{{number}}!"}}]
  <<: *legacy
bitbucket may find no repository:
  generators: [pullRequest: {bitbucket: {<<: *bitbucket, repo: missing}, continueOnRepoNotFoundError: true}]
  template: *row

azuredevops gives pull requests:
  generators: [pullRequest: {azuredevops: *azuredevops}]
  template: *row
azuredevops gives them to a legacy template:
  generators: [pullRequest: {azuredevops: *azuredevops, values: {v: "{{number}}!"}}]
  <<: *legacy
azuredevops wants every label:
  generators: [pullRequest: {azuredevops: {<<: *azuredevops, labels: [team a, preview]}}]
  template: *row
azuredevops may find no repository:
  generators: [pullRequest: {azuredevops: {<<: *azuredevops, project: missing}, continueOnRepoNotFoundError: true}]
  template: *row

a missing repository is an error:
  generators: [pullRequest: {github: {<<: *github, repo: missing}}]
  template: *row
everything in a filter must match:
  generators: [pullRequest: {github: *github, filters: [{branchMatch: change, targetBranchMatch: release}, {titleMatch: ^Say}]}]
  template: *row
gitlab selects by state:
  generators: [pullRequest: {gitlab: {<<: *gitlab, pullRequestState: merged}}]
  template: *row
