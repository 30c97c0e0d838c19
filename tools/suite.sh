# shellcheck shell=bash
# suite FOLDER [RUNNER...] runs the Catch2 tests in a build folder: first the ordinary ones, and then those that each
# need a process of their own.
suite() {
  local tests tag status=0
  tests=$(echo "$1"/graft-tests*)
  echo "-- $tests ${GRAFT_LIBRARY:-}"
  local tags=('~[.]' '[.race]' '[.unload]' '[.plugin]' '[.locale]')
  # Threads are slow to start under Wine, and the proxies have the same guard.
  [[ -f $1/graft-helper.exe ]] || tags+=('[.short-threads]')
  for tag in "${tags[@]}"; do
    logged "${@:2}" "$tests" "$tag" || status=1
  done
  return $status
}

# Shows a command's last line or, if it fails, all its output. That goes through a file, since Wine's server would
# hold a pipe open.
logged() {
  local log status=0
  log=$(mktemp)
  timeout "${TIME_LIMIT:-600}" "$@" >"$log" 2>&1 </dev/null || status=$?
  if ((status == 0)); then
    echo "${*: -1}: $(tr -d '\r' <"$log" | grep . | tail -1)"
  else
    cat "$log" && echo "FAILED with status $status: $*"
  fi
  rm "$log"
  return $status
}

# none WHAT FOUND fails if anything was found.
none() { if [[ -z $2 ]]; then echo "ok: no $1"; else printf 'FAILED: %s:\n%s\n' "$1" "$2" && exit 1; fi; }

# Makes a locale with a decimal comma.
make_locale() {
  mkdir -p "$1"
  [[ -d $1/de_DE.UTF-8 ]] || localedef -i de_DE -f UTF-8 "$1/de_DE.UTF-8"
}
