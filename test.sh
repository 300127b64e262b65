#!/usr/bin/env bash
# Sets Strata up and runs its tests, which need no display. Arguments go to CTest, as in: ./test.sh -R Cli
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"

installer/build.sh
exec env -u DISPLAY -u WAYLAND_DISPLAY ctest --test-dir build --output-on-failure --no-tests=error \
    --parallel "$(nproc)" "$@"
