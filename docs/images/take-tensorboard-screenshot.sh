#!/usr/bin/env bash
# Photographs a log's runs on the Compare page for docs/tensorboard.md.
# Usage: docs/images/take-tensorboard-screenshot.sh FOLDER LOG...
set -euo pipefail
# shellcheck source=docs/images/screen.sh
source "$(dirname "$(readlink -f "$0")")/screen.sh"

open_window 1280 720 "${@:2}"
photograph tensorboard
