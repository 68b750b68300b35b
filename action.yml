name: crew-qa
description: Runs `crew qa`, whole or in shards, and puts the verdict in the job's summary

inputs:
  args:
    description: The arguments of `crew qa`, quoted as in a shell. Nothing in them is expanded. With none, it uses crew-qa.toml
    default: ""
  working-directory:
    description: Where to run it
    default: "."
  shard:
    description: Do only this share of the runs, such as 2/3, and keep its record for a job with `merge`
    default: ""
  merge:
    description: With `true`, run nothing, and join the shards of this workflow run into one verdict
    default: "false"
  package:
    description: The path or URL of an archive or npm package from `make dist`. Without one, this action's own source is built once, and cached
    default: ""
  name:
    description: Begins the names of the artifacts. Each suite in a workflow needs its own
    default: crew-qa

outputs:
  verdict:
    description: PASS, FAIL or NOT_POSSIBLE. It is empty if nothing was judged
    value: ${{ steps.judge.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        SHARD: ${{ inputs.shard }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'

    - id: cache
      if: inputs.package == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.programs }}
        key: ${{ steps.prepare.outputs.key }}

    - id: install
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'

    # Saved at once, since a job that fails saves no cache at its end.
    - if: steps.install.outputs.built == 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.programs }}
        key: ${{ steps.prepare.outputs.key }}

    - if: inputs.merge == 'true'
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ steps.prepare.outputs.shards }}

    - id: judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        NAME: ${{ inputs.name }}
        ARGS: ${{ inputs.args }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" judge'

    - uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.judge.outputs.keep }}
        if-no-files-found: ignore
        overwrite: true

    - shell: bash
      env:
        STATUS: ${{ steps.judge.outputs.status }}
      run: exit "${STATUS:-1}"
