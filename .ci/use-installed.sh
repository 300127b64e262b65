#!/usr/bin/env bash
# A new user's first minutes with the Strata under PREFIX, whose bin/ is on the PATH. Run it in an empty home.
# Usage: use-installed.sh PREFIX
set -euo pipefail
share=$1/share
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR
((EUID != 0))

strata-cli train "$share/strata/templates/mlp.json" --set training.steps=200
run=$HOME/.local/share/strata/runs/mlp-1
strata-cli evaluate "$run" --json | jq --exit-status '.accuracy > 0.7'
# Each of these loads another module.
strata-cli predict "$run" "$share/doc/strata/docs/images/train.png"
strata-cli export "$run" --to mlp.onnx
strata-cli import mlp.onnx --to imported.json

# The window must still be open when its time is up.
status=0
QT_QPA_PLATFORM=offscreen XDG_RUNTIME_DIR=$(mktemp -d -p .) timeout 3 strata "$run" || status=$?
((status == 124))

desktop-file-validate "$share/applications/org.strata.Strata.desktop"
appstreamcli validate --no-net "$share/metainfo/org.strata.Strata.metainfo.xml"

# offers WORD LINE: whether Bash offers WORD at the end of LINE.
offers() {
    COMP_LINE=$2 COMP_POINT=${#2} bash -c '
        source /usr/share/bash-completion/bash_completion && source "$1"
        read -ra COMP_WORDS <<<"$COMP_LINE"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _strata_cli
        [[ ${COMPREPLY[*]} == "$2" ]]' bash "$share/bash-completion/completions/strata-cli" "$1"
}
offers resume 'strata-cli res'
offers --threads 'strata-cli train x --thr'
offers average 'strata-cli export x --weights a'
