#!/usr/bin/env bash
# Installs those Debian packages that are missing, of the ones in LIST. Asks for no password if none is.
# Usage: installer/install-packages.sh LIST
set -euo pipefail

list=${1:?Usage: $0 LIST}
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. If the build fails, install your system's equivalents of those in $list." >&2
    exit 0
fi

find_missing() {
    local package kind status
    missing=()
    while read -r package kind; do
        [[ -z $package || $package == '#'* ]] && continue
        status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
        grep -qx installed <<<"$status" && continue
        [[ $kind == optional && -z $(apt-cache madison "$package" 2>/dev/null) ]] || missing+=("$package")
    done <"$list"
}
find_missing
((${#missing[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
        echo "Packages are missing, and so is sudo. As root, run:" >&2
        echo "  apt-get update && apt-get install ${missing[*]}" >&2
        exit 1
    fi
    apt=(sudo "${apt[@]}")
fi

echo "Installing ${missing[*]}" >&2
# One unreachable source of packages fails the update, though it need not be one that these come from.
"${apt[@]}" update >&2 || true
find_missing
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
