name: valuesls
description: Annotate the new mistakes in Helm values, and write what changes in each release to the job's summary.

inputs:
  since:
    description: The revision to compare with. The default is the base of the pull request, merge group or push.
    default: ""
  paths:
    description: The files and folders to review, separated by white space. Quote one that holds a space.
    default: ""
  strict:
    description: Whether warnings fail the job too.
    default: "false"
  download:
    description: Whether to download missing charts and schemas.
    default: "true"
  args:
    description: Further flags for both `valuesls check` and `valuesls diff`, written as for paths.
    default: ""
  check-args:
    description: Further flags for `valuesls check` alone.
    default: ""
  working-directory:
    description: The folder in which valuesls runs.
    default: .

outputs:
  since:
    description: The commit that was compared with. It is empty if there was none, and everything was checked.
    value: ${{ steps.revision.outputs.since }}

# Inputs and events reach the scripts only as variables, so that their text is never run.
runs:
  using: composite
  steps:
    - name: Find or build valuesls
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"

    - name: Find the revision
      id: revision
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/revision.sh"

    - name: Review the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ steps.revision.outputs.since }}
        PATHS: ${{ inputs.paths }}
        STRICT: ${{ inputs.strict }}
        DOWNLOAD: ${{ inputs.download }}
        ARGS: ${{ inputs.args }}
        CHECK_ARGS: ${{ inputs.check-args }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/review.sh"
