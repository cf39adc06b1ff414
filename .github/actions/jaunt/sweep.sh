#!/usr/bin/env bash
# Finishes the clean-ups of a run that did not pass. The journal of what is owed is lost with the runner.
set -euo pipefail
pid_file=$RUNNER_TEMP/jaunt.pid

# In a container without an init process, an orphan that has ended stays as a zombie.
is_running() {
  kill -0 "$1" 2>/dev/null && ! grep -qs '^State:.Z' "/proc/$1/status"
}

ends_within() {
  # SECONDS ticks with the wall clock, so the extra second keeps the wait from being shorter than asked.
  local deadline=$((SECONDS + $2 + 1))
  while is_running "$1"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.1
  done
}

# Ten seconds after a cancel or a timeout, GitHub kills run.sh but not jaunt, which goes on cleaning up and keeps its
# journal locked.
if [[ -s $pid_file ]]; then
  pid=$(<"$pid_file")
  rm "$pid_file"
  [[ $INPUT_GRACE =~ ^[1-9][0-9]*$ ]] || {
    echo "::warning::The input grace must be a number of seconds, so 60 is used"
    INPUT_GRACE=60
  }
  echo "Waiting up to $INPUT_GRACE s for jaunt to finish its clean-ups"
  # A second signal has it give up and still write its results.
  for signal in TERM KILL; do
    ends_within "$pid" "$INPUT_GRACE" || kill -s "$signal" "$pid" 2>/dev/null || true
    INPUT_GRACE=5
  done
  ends_within "$pid" "$INPUT_GRACE" || true
fi

[[ $INPUT_SWEEP != false ]] || exit 0
code=0
while IFS= read -r path; do
  [[ -z $path ]] || jaunt sweep --github-masks ${INPUT_ENV:+"--env=$INPUT_ENV"} -- "$path" </dev/null || code=$?
done <<<"${INPUT_SWEEP:-$INPUT_PATH}"
exit "$code"
