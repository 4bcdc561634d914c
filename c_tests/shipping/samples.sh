# shellcheck shell=bash
# Source it with `root` set to the checkout. tests/manual reads the calls of run_sample, so keep each on one line.

# run_sample PAGE START...: runs, in one shell, the commands of a page of the manual that begin with each START.
run_sample() {
    local start script=
    for start in "${@:2}"; do
        script+=$(awk -v start="$start" '/^```/ { shell = /sh$/; next }
            shell && (continued || index($0, start) == 1) { print; found = 1; continued = /\\$/ }
            END { exit !found }' "${root:?}/$1")$'\n' || { echo "$1 has no command $start" >&2 && return 1; }
    done
    bash -euxo pipefail -c "$script"
}
