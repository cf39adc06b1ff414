# Says that a run reported nothing, as no result of it can. It uses no checkout and no jaunt, which may be what failed.
name: Demeter alert

on:
  workflow_call:
    inputs:
      suite: {description: "contracts, ports, j2 or agent-j0", type: string, required: true}
      result: {description: How the job ended, type: string, required: true}
      steps: {description: "The job's steps as JSON, among which `run` runs jaunt", type: string, required: true}
    secrets:
      webhook: {description: Empty on any branch but main}

permissions: {}

jobs:
  alert:
    if: vars.DEMETER_LIVE == 'true' && inputs.result != 'success'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - id: post
        shell: bash
        env:
          SUITE: ${{ inputs.suite }}
          RESULT: ${{ inputs.result }}
          STEPS: ${{ inputs.steps }}
          WEBHOOK: ${{ secrets.webhook }}
        run: |
          code=$(jq -r '.run.outputs["exit-code"] // ""' <<<"$STEPS")
          step=$(jq -r 'del(.run) | first(to_entries[] | select(.value.outcome == "failure").key)' <<<"$STEPS")
          if [[ $code == [01] ]]; then
            echo "jaunt reported the run, and posted its own alerts"
            exit 0
          fi

          case $SUITE:$RESULT in
            contracts:failure) uid=setup what="setup failed" ;;
            ports:failure) uid=ports-setup what="ports setup failed" ;;
            j2:failure | j2:skipped) uid=j2-setup what="j2 reported nothing" ;;
            j2:cancelled) uid=j2-cancelled what="j2 cancelled" ;;
            agent-j0:failure) uid=agent-j0-setup what="agent probe reported nothing" ;;
            agent-j0:cancelled) uid=agent-j0-cancelled what="agent probe cancelled" ;;
            *) echo "no alert is due" && exit 0 ;;
          esac

          left=" A project may be left on the test user's account until a later run deletes it."
          [[ $SUITE != contracts ]] || left=
          if [[ $RESULT == cancelled ]]; then
            message="The job was cancelled: its time ran out, another job of its group took its place, or someone cancelled it.$left"
          elif [[ $RESULT == skipped ]]; then
            message="Nothing ran: the job was skipped, because the run was cancelled as it started."
          elif [[ $code == 2 ]]; then
            message="Nothing ran: jaunt exited 2, on bad usage or an invalid file."
          elif [[ -n $code ]]; then
            message="It may have run partway: jaunt exited $code, on a break outside the steps.$left"
          elif [[ -n $step ]]; then
            message="Nothing ran: the step \"$step\" failed."
          else
            message="It may have run partway, or not at all: the job could not be set up, or its runner was lost.$left"
          fi

          if [[ -z $WEBHOOK ]]; then
            echo "alert skipped for $uid: IRM_E2E_WEBHOOK_URL is not set"
            exit 0
          fi
          # curl stays silent, because its errors name the host.
          status=$(
            jq -n --arg uid "e2e-$uid" --arg title "e2e $what (production)" --arg message "$message" \
              --arg link "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" \
              '{alert_uid: $uid, $title, $message, state: "alerting", link_to_upstream_details: $link}' |
              curl --silent --max-time 15 --output /dev/null --write-out '%{http_code}' \
                --header 'content-type: application/json' --data-binary @- --url "$WEBHOOK"
          ) || true
          if [[ $status == 2?? ]]; then
            echo "alert sent for $uid"
          else
            echo "alert failed with HTTP $status for $uid"
          fi
