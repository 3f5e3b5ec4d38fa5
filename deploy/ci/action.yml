name: strew diff
description: >-
  Shows what a pull request would change on every cluster, in one comment that is kept up to date.
  It needs strew on the PATH, and a checkout with its history.
inputs:
  arguments:
    description: The paths and flags of `strew diff`, one on each line
    default: .
  name:
    description: Tells this check's comment from those of others on one pull request
    default: ""
  token:
    description: A token that may write to pull requests
    default: ${{ github.token }}
outputs:
  code:
    description: 0 if nothing would change, 1 if something would, and 2 if the check failed
    value: ${{ steps.check.outputs.code }}
runs:
  using: composite
  steps:
    - id: check
      shell: bash
      env:
        CHECK_ARGUMENTS: ${{ inputs.arguments }}
        CHECK_NAME: ${{ inputs.name }}
        CHECK_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/check.sh" github'
