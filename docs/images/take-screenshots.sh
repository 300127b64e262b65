#!/usr/bin/env bash
# Trains the default example in the real window, on a screen of its own, and photographs it for the README.
# Needs a build, and the packages xvfb, openbox, xdotool and imagemagick.
# Usage: docs/images/take-screenshots.sh [EXPERIMENT [FOLDER]]
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
root=$here/../..
pictures=${2:-$here}
width=1440 height=860 scale=${STRATA_SCREENSHOT_SCALE:-1}

if [[ -z ${STRATA_OWN_SCREEN:-} ]]; then
    STRATA_OWN_SCREEN=1 exec xvfb-run --auto-servernum \
        --server-args="-screen 0 $((width * scale + 100))x$((height * scale + 100))x24 -dpi 96" "$0" "$@"
fi

home=$(mktemp --directory)
trap 'jobs -p | xargs --no-run-if-empty kill; wait; rm -rf "$home"' EXIT
export XDG_CONFIG_HOME=$home/config XDG_DATA_HOME=$home/data XDG_CACHE_HOME=$home/cache XDG_RUNTIME_DIR=$home
export QT_QPA_PLATFORM=xcb QT_SCALE_FACTOR=$scale

# photograph NAME
photograph() {
    sleep 2
    import -window "$window" -strip "$pictures/$1.png"
    echo "$pictures/$1.png"
}

# add_template N: the Nth in the Compare page's menu, which is in the order of their files.
add_template() {
    xdotool key alt+a t key --repeat "$(($1 - 1))" Down key Return
    sleep 1
}

state() {
    sed -n 's/.*"state": *"\([a-z]*\)".*/\1/p' "$XDG_DATA_HOME"/strata/runs/*/run.json 2>/dev/null || true
}

openbox >/dev/null 2>&1 &
sleep 1
"$root/build/bin/strata" ${1:+"$1"} &
program=$!
window=$(timeout 60 xdotool search --sync --onlyvisible --pid "$program" --name Strata)
xdotool mousemove 0 0 windowactivate --sync "$window"
sleep 1

xdotool key ctrl+4
add_template 11 # resnet164
add_template 10 # resnet164-all-projections
photograph compare-sizes
xdotool key alt+d
photograph compare-difference

xdotool key F5

deadline=$((SECONDS + 60))
while [[ -z $(state) ]] && ((SECONDS < deadline)); do sleep 1; done
while [[ $(state) == running ]] && kill -0 "$program"; do sleep 1; done
if [[ $(state) != finished ]]; then
    echo "The run did not finish." >&2
    exit 1
fi

photograph train
xdotool key ctrl+1
photograph model
xdotool key alt+v d
photograph model-dark
xdotool key ctrl+n
photograph templates-dark
