#!/usr/bin/env bash
# Trains a short sweep of the MLP on Fashion-MNIST, and photographs the Runs tab.
# Usage: docs/images/take-sweep-screenshots.sh [FOLDER]
set -euo pipefail
# shellcheck source=docs/images/screen.sh
source "$(dirname "$(readlink -f "$0")")/screen.sh"

# fill X Y TEXT
fill() {
    click "$1" "$2"
    xdotool key ctrl+a type "$3"
    xdotool sleep 0.3 key Return sleep 0.3
}

sed 's/"epochs": 10/"epochs": 4/' "$root/resources/templates/mlp.json" >"$home/mlp.json"
open_window 1280 720 "$home/mlp.json"

# Compare, then Queue. Three widths by two learning rates, with two seeds each.
xdotool key ctrl+4 sleep 0.5
click 370 118
fill 300 192 dense.units
fill 300 223 "16, 48, 128"
click 290 314
fill 300 261 learning_rate.initial
fill 300 292 "0.001, 0.005"
fill 425 484 2
click 338 677

queue=$XDG_DATA_HOME/strata/runs/.queue/queue.json
deadline=$((SECONDS + 15))
while [[ ! -e $queue ]] && ((SECONDS < deadline)); do sleep 1; done
deadline=$((SECONDS + 300))
while grep -qsE '"(waiting|running)"' "$queue" && ((SECONDS < deadline)); do sleep 1; done

click 303 118
photograph runs

if [[ $(grep -sc '"finished"' "$queue") != 12 ]]; then
    echo "The sweep did not finish its twelve runs." >&2
    exit 1
fi
