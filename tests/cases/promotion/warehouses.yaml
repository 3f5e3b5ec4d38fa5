# The specs of Warehouses, by name.
branch: {subscriptions: [{git: {repoURL: $GIT}}]}
branch-named: {subscriptions: [{git: {repoURL: $GIT, branch: main, discoveryLimit: 2, blobless: true}}]}
branch-missing: {subscriptions: [{git: {repoURL: $GIT, branch: nowhere}}]}
branch-since: {subscriptions: [{git: {repoURL: $GIT, since: "2024-01-03T11:00:00Z"}}]}
paths-directory: {subscriptions: [{git: {repoURL: $GIT, includePaths: [docs]}}]}
paths-excluded: {subscriptions: [{git: {repoURL: $GIT, discoveryLimit: 1, includePaths: [./docs/], excludePaths: ["glob:**/*.txt"]}}]}
paths-regexp: {subscriptions: [{git: {repoURL: $GIT, includePaths: ['regex:\.md$']}}]}
paths-none: {subscriptions: [{git: {repoURL: $GIT, includePaths: [nowhere]}}]}
commit-filter: {subscriptions: [{git: {repoURL: $GIT, expressionFilter: "subject matches '^f' && commitDate.Day() < 4 && author contains 'Test'"}}]}
commit-filter-broken: {subscriptions: [{git: {repoURL: $GIT, expressionFilter: subject}}]}
tags-semver: {subscriptions: [{git: {repoURL: $GIT, commitSelectionStrategy: SemVer}}]}
tags-loose: {subscriptions: [{git: {repoURL: $GIT, commitSelectionStrategy: SemVer, strictSemvers: false, semverConstraint: ^1}}]}
tags-lexical: {subscriptions: [{git: {repoURL: $GIT, commitSelectionStrategy: Lexical, allowTagsRegexes: [v], ignoreTagsRegexes: [rc]}}]}
tags-newest: {subscriptions: [{git: {repoURL: $GIT, commitSelectionStrategy: NewestTag, ignoreTagsRegexes: [^out/], excludePaths: [docs/deep]}}]}
tags-filter: {subscriptions: [{git: {repoURL: $GIT, commitSelectionStrategy: NewestTag, expressionFilter: "annotation == 'Release' && tagger != '' && creatorDate.Year() == 2024"}}]}
image-semver: {subscriptions: [{image: {repoURL: $REGISTRY/many}}]}
image-loose: {subscriptions: [{image: {repoURL: $REGISTRY/many, strictSemvers: false, constraint: ">=1.2.0-0", discoveryLimit: 3}}]}
image-lexical: {subscriptions: [{image: {repoURL: $REGISTRY/many, imageSelectionStrategy: Lexical, ignoreTagsRegexes: [^v], cacheByTag: true}}]}
image-newest: {subscriptions: [{image: {repoURL: $REGISTRY/many, imageSelectionStrategy: NewestBuild, discoveryLimit: 3}}]}
image-digest: {subscriptions: [{image: {repoURL: $REGISTRY/many, imageSelectionStrategy: Digest, constraint: latest}}]}
image-digest-missing: {subscriptions: [{image: {repoURL: $REGISTRY/many, imageSelectionStrategy: Digest, constraint: nowhere}}]}
image-other-platform: {subscriptions: [{image: {repoURL: $REGISTRY/many, platform: linux/arm64}}]}
image-missing: {subscriptions: [{image: {repoURL: $REGISTRY/nowhere}}]}
chart-index: {subscriptions: [{chart: {repoURL: $WEB, name: base}}]}
chart-constrained: {subscriptions: [{chart: {repoURL: $WEB, name: base, semverConstraint: ~0.2}}]}
chart-missing: {subscriptions: [{chart: {repoURL: $WEB, name: nowhere}}]}
manual: {freightCreationPolicy: Manual, subscriptions: [{image: {repoURL: $REGISTRY/app}}]}
criteria-met:
  freightCreationCriteria: {expression: "imageFrom('$REGISTRY/many').Tag == '1.9.0' && commitFrom('$GIT').Tag == 'v1.10.0'"}
  subscriptions:
  - image: {repoURL: $REGISTRY/many, discoveryLimit: 1}
  - git: {repoURL: $GIT, commitSelectionStrategy: SemVer, semverConstraint: ^1, discoveryLimit: 1}
  - chart: {repoURL: $WEB, name: base, discoveryLimit: 1}
criteria-unmet:
  freightCreationCriteria: {expression: "imageFrom('$REGISTRY/app').Tag == '9'"}
  subscriptions: [{image: {repoURL: $REGISTRY/app}}]
criteria-broken:
  freightCreationCriteria: {expression: "1 +"}
  subscriptions: [{image: {repoURL: $REGISTRY/app}}]
