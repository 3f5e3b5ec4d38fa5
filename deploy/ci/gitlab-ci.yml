# Shows what a merge request would change on every cluster, in one comment that is kept up to date.
#
# STREW_IMAGE names an image built from deploy/Dockerfile. CHECK_TOKEN is a masked variable, with an
# access token that has the scope `api` and the role Reporter.
strew-diff:
  image: $STREW_IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    CHECK_NAME: $CI_JOB_NAME
    # The paths and flags of `strew diff`, one on each line.
    CHECK_ARGUMENTS: |
      .
      --max-deletions=10
  script:
    # The runner checks out as another user than the image has.
    - git config --global --add safe.directory "$PWD"
    - git fetch --quiet origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - strew-check gitlab
