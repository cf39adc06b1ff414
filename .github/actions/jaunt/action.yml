name: jaunt
description: Installs jaunt, once in a job, and runs scenarios with it.

inputs:
  path:
    description: Scenario files and directories, one a line. With none, jaunt is only installed and put on PATH.
  env:
    description: The environment of jaunt.toml.
  only:
    description: Only the scenarios with these names, separated by commas.
  tag:
    description: Only the scenarios that have one of these tags.
  skip-tag:
    description: Leave out the scenarios that have one of these tags.
  retries:
    description: How many times a failed scenario is run again.
  alert:
    description: Post an alert for each failed result.
    default: "false"
  force-fail:
    description: Add a result that fails on purpose.
    default: "false"
  results:
    description: Where results and reports are written.
    default: results
  report:
    description: The reports to write.
    default: html,junit
  args:
    description: More arguments of `jaunt run`, one a line. No shell reads them.
  sweep:
    description: The project whose unfinished clean-ups are tried again after a run that did not pass. By default that of `path`; `false` for none.
  grace:
    description: The seconds that a cancelled run gets to finish its clean-ups, before it is ended and swept.
    default: "60"
  binary:
    description: A jaunt that is built already. By default it is built from this action's own commit.

outputs:
  exit-code:
    description: The exit code of `jaunt run`. 0 and 1 mean that it reported.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
      run: exec "$GITHUB_ACTION_PATH/install.sh"

    - id: run
      if: inputs.path != ''
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_TAG: ${{ inputs.tag }}
        INPUT_SKIP_TAG: ${{ inputs.skip-tag }}
        INPUT_RETRIES: ${{ inputs.retries }}
        INPUT_ALERT: ${{ inputs.alert }}
        INPUT_FORCE_FAIL: ${{ inputs.force-fail }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_ARGS: ${{ inputs.args }}
      run: exec "$GITHUB_ACTION_PATH/run.sh"

    - id: sweep
      if: always() && contains(fromJSON('["failure", "cancelled"]'), steps.run.outcome)
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_SWEEP: ${{ inputs.sweep }}
        INPUT_GRACE: ${{ inputs.grace }}
      run: exec "$GITHUB_ACTION_PATH/sweep.sh"
