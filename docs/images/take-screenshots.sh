#!/usr/bin/env bash
# Trains the default example in the real window, photographs it and the Compare page, and scores it on the test set.
# Usage: docs/images/take-screenshots.sh [FOLDER]
set -euo pipefail
# shellcheck source=docs/images/screen.sh
source "$(dirname "$(readlink -f "$0")")/screen.sh"

# add_template N: the Nth in the Compare page's menu, which is in the order of their files.
add_template() {
    xdotool key alt+a t key --repeat "$(($1 - 1))" Down key Return
    sleep 1
}

state() {
    sed -n 's/.*"state": *"\([a-z]*\)".*/\1/p' "$XDG_DATA_HOME"/strata/runs/*/run.json 2>/dev/null || true
}

open_window 1440 860
xdotool key ctrl+4
add_template 13 # resnet164
add_template 12 # resnet164-all-projections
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
xdotool key ctrl+1 mousemove --window "$window" 700 367 click 1 # conv_1, to show its arithmetic
photograph model

"$root/build/bin/strata-cli" evaluate "$XDG_DATA_HOME"/strata/runs/*
