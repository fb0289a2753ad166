name: Set up tsthin
description: Builds tsthin from this action's own checkout, caches it and puts it on the PATH.

inputs:
  cache:
    description: Whether to keep the binary between runs, true or false.
    default: "true"

runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      env:
        CACHE: ${{ inputs.cache }}
      run: bash "$GITHUB_ACTION_PATH/steps.sh" plan

    - id: restore
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.plan.outputs.key }}
        path: ${{ steps.plan.outputs.folder }}

    - id: find-go
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/steps.sh" find-go

    # setup-go changes PATH and GOTOOLCHAIN for the rest of the job, so it is the last resort.
    - if: steps.find-go.outputs.found == 'false'
      uses: actions/setup-go@v6
      with:
        go-version: ${{ steps.plan.outputs.go-version }}
        cache: false

    - if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        FOLDER: ${{ steps.plan.outputs.folder }}
      run: bash "$GITHUB_ACTION_PATH/steps.sh" build

    # Saving now, and not after the job, keeps the binary even if a later step fails.
    - if: inputs.cache == 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.plan.outputs.key }}
        path: ${{ steps.plan.outputs.folder }}

    - shell: bash
      env:
        FOLDER: ${{ steps.plan.outputs.folder }}
      run: bash "$GITHUB_ACTION_PATH/steps.sh" add-to-path
