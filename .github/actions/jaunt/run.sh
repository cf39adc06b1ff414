#!/usr/bin/env bash
# Runs jaunt with the action's inputs, each as one argument.
set -euo pipefail
arguments=()

option() {
  [[ -z $2 ]] || arguments+=("--$1=$2")
}

flag() {
  case $2 in
    true) arguments+=("--$1") ;;
    false | '') ;;
    *)
      echo "::error::The input $1 must be true or false"
      echo exit-code=2 >>"$GITHUB_OUTPUT"
      exit 2
      ;;
  esac
}

each_line() {
  while IFS= read -r line; do
    [[ -z $line ]] || arguments+=("$line")
  done <<<"$1"
}

option env "$INPUT_ENV"
option only "$INPUT_ONLY"
option tag "$INPUT_TAG"
option skip-tag "$INPUT_SKIP_TAG"
option retries "${INPUT_RETRIES:-}"
option results "$INPUT_RESULTS"
option report "$INPUT_REPORT"
flag alert "$INPUT_ALERT"
flag force-fail "$INPUT_FORCE_FAIL"
each_line "$INPUT_ARGS"
arguments+=(--)
each_line "$INPUT_PATH"

# A cancelled job signals this script alone. jaunt must hear it to clean up, and only once: twice means give up.
trap 'trap : INT TERM; kill -TERM "$!"' INT TERM
jaunt run --github-masks "${arguments[@]}" &
# For sweep.sh, should this script be killed.
echo "$!" >"$RUNNER_TEMP/jaunt.pid"
while :; do
  wait "$!" && code=0 || code=$?
  kill -0 "$!" 2>/dev/null || break
done
rm -f "$RUNNER_TEMP/jaunt.pid"
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
exit "$code"
