#!/usr/bin/env bash
# Sets Strata up and opens its window. With no display, it trains the default example in the terminal.
# Arguments go to the window (files and runs to open), or else to `strata-cli train`.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")

if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    "$root/installer/build.sh" strata strata-cli
    exec "$root/build/bin/strata" "$@"
fi

"$root/installer/build.sh" strata-cli
echo "There is no display, so the default example trains here. Ctrl-C saves and stops." >&2
exec "$root/build/bin/strata-cli" train "$root/resources/templates/fashion-cnn.json" "$@"
