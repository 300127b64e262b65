#!/usr/bin/env bash
# Installs missing packages, then builds the targets, or else everything, into build/.
# Usage: [STRATA_PRESET=strict] installer/build.sh [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."

installer/install-packages.sh installer/packages.txt

configure=(cmake --preset "${STRATA_PRESET:-default}" --log-level=NOTICE)
if [[ ! -f build/build.ninja || ! $(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' build/CMakeCache.txt) -ef . ]]; then
    "${configure[@]}" --fresh >&2 # The first time, or the checkout has been moved.
elif [[ -n ${STRATA_PRESET:-} ]]; then
    "${configure[@]}" >&2
fi

# A compiler can take a gibibyte, so a machine with many cores and little memory runs fewer of them.
jobs=$(awk -v cores="$(nproc)" '/^MemAvailable/ { n = int($2 / 2^20); print (n > cores ? cores : n < 1 ? 1 : n) }' \
    /proc/meminfo)
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}" --target "${@:-all}" >&2

# After each configuration, such as the one that installing CUDA causes: what can train, and what a card still needs.
if [[ -x build/bin/strata-cli && build/build.ninja -nt build/devices.txt ]]; then
    build/bin/strata-cli devices | tee build/devices.txt >&2
fi
