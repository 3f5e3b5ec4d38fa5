# What Argo CD's controller made of each set. Written by the differential benchmark.
applications-sync-policies/create-only.yaml:
  applications: 2
  digest: bfe945122267049be5a61843
  failed: false
applications-sync-policies/create-update.yaml:
  applications: 2
  digest: bfe945122267049be5a61843
  failed: false
cluster/cluster-example-fasttemplate.yaml:
  applications: 4
  digest: c8b158f1723bc026196b7695
  failed: false
cluster/cluster-example.yaml:
  applications: 4
  digest: c8b158f1723bc026196b7695
  failed: false
clusterDecisionResource/ducktype-example-fasttemplate.yaml:
  applications: 2
  digest: 5ba1d0e7b47b5565a4f4feac
  failed: false
clusterDecisionResource/ducktype-example.yaml:
  applications: 2
  digest: 5ba1d0e7b47b5565a4f4feac
  failed: false
git-generator-directory/excludes/git-directories-exclude-example-fasttemplate.yaml:
  applications: 2
  digest: 990e2277431ccb494efae0d0
  failed: false
git-generator-directory/excludes/git-directories-exclude-example.yaml:
  applications: 2
  digest: a780c98baf2554f2dfdb08e5
  failed: false
git-generator-directory/git-directories-example-fasttemplate.yaml:
  applications: 2
  digest: 7a066cd92ecd161a3aafddbe
  failed: false
git-generator-directory/git-directories-example.yaml:
  applications: 2
  digest: 7a066cd92ecd161a3aafddbe
  failed: false
git-generator-files-discovery/excludes/git-files-exclude-example-fasttemplate.yaml:
  applications: 1
  digest: d2cb99e579dd9e4c45a61483
  failed: false
git-generator-files-discovery/excludes/git-files-exclude-example.yaml:
  applications: 1
  digest: d2cb99e579dd9e4c45a61483
  failed: false
git-generator-files-discovery/git-generator-files-fasttemplate.yaml:
  applications: 2
  digest: 8f15281cf177a9405ce6a0b2
  failed: false
git-generator-files-discovery/git-generator-files.yaml:
  applications: 2
  digest: 8f15281cf177a9405ce6a0b2
  failed: false
list-generator/list-example-fasttemplate.yaml:
  applications: 2
  digest: a2c95c40686a89e413396642
  failed: false
list-generator/list-example.yaml:
  applications: 2
  digest: a2c95c40686a89e413396642
  failed: false
matrix/cluster-and-git-fasttemplate.yaml:
  applications: 6
  digest: 0eb800f7888ac02239862c74
  failed: false
matrix/cluster-and-git.yaml:
  applications: 6
  digest: 0eb800f7888ac02239862c74
  failed: false
matrix/list-and-git-fasttemplate.yaml:
  applications: 4
  digest: 4f8a9fa7164ed25d833ef0ef
  failed: false
matrix/list-and-git.yaml:
  applications: 4
  digest: 4f8a9fa7164ed25d833ef0ef
  failed: false
matrix/list-and-list-fasttemplate.yaml:
  applications: 4
  digest: 3284f00eeb5b8d5c2b1d64c4
  failed: false
matrix/list-and-list.yaml:
  applications: 0
  digest: 44136fa355b3678a1146ad16
  failed: true
matrix/matrix-and-union-in-matrix-fasttemplate.yaml:
  applications: 8
  digest: eaae2996cb9be44edcee0061
  failed: false
matrix/matrix-and-union-in-matrix.yaml:
  applications: 8
  digest: eaae2996cb9be44edcee0061
  failed: false
merge/merge-clusters-and-list-fasttemplate.yaml:
  applications: 4
  digest: f9b67459a0805f5f9a7d529b
  failed: false
merge/merge-clusters-and-list.yaml:
  applications: 4
  digest: 25201a7b865cc2ea1f777560
  failed: false
merge/merge-two-matrixes-fasttemplate.yaml:
  applications: 8
  digest: 95e47d965bf72817a43dfc99
  failed: false
merge/merge-two-matrixes.yaml:
  applications: 8
  digest: 4f8ae0f5c0fa5f185e5c10f7
  failed: false
pull-request-generator/pull-request-example-fasttemplate.yaml:
  applications: 1
  digest: cffaf0fb22656fccc338992c
  failed: false
pull-request-generator/pull-request-example.yaml:
  applications: 1
  digest: e7dcce3f351e25cdcec54adf
  failed: false
scm-provider-generator/scm-provider-example-fasttemplate-gitlab.yaml:
  applications: 1
  digest: d237459dd5b01bc96413f08c
  failed: false
scm-provider-generator/scm-provider-example-fasttemplate.yaml:
  applications: 1
  digest: 65d97fcddcbe4ad10f398e45
  failed: false
scm-provider-generator/scm-provider-example.yaml:
  applications: 1
  digest: 65d97fcddcbe4ad10f398e45
  failed: false
template-override/template-overrides-example-fasttemplate.yaml:
  applications: 1
  digest: 4f70987366a9015ce7ee4489
  failed: false
template-override/template-overrides-example.yaml:
  applications: 1
  digest: 4f70987366a9015ce7ee4489
  failed: false
