# shellcheck shell=bash
# Sourced by the scripts that take the manual's pictures. It gives them a screen, settings and a runs folder of their own.
# They need a build, and the packages xvfb, openbox, xdotool and imagemagick.
here=$(dirname "$(readlink -f "$0")")
root=$here/../..
pictures=${1:-$here}

if [[ -z ${STRATA_OWN_SCREEN:-} ]]; then
    STRATA_OWN_SCREEN=1 exec xvfb-run --auto-servernum --server-args="-screen 0 1600x1000x24 -dpi 96" "$0" "$@"
fi

home=$(mktemp --directory)
trap 'jobs -p | xargs --no-run-if-empty kill; wait; rm -rf "$home"' EXIT
export XDG_CONFIG_HOME=$home/config XDG_DATA_HOME=$home/data XDG_CACHE_HOME=$home/cache XDG_RUNTIME_DIR=$home
export XDG_STATE_HOME=$home/state QT_QPA_PLATFORM=xcb

openbox >/dev/null 2>&1 &
sleep 1

# open_window WIDTH HEIGHT [FILE]
open_window() {
    "$root/build/bin/strata" "${@:3}" &
    program=$!
    window=$(timeout 60 xdotool search --sync --onlyvisible --pid "$program" --name Strata)
    xdotool mousemove 0 0 windowsize "$window" "$1" "$2" windowactivate --sync "$window" sleep 1
}

close_window() {
    kill "$program"
    wait "$program" || true
    rm -rf "$XDG_STATE_HOME" "$XDG_CONFIG_HOME" "$XDG_DATA_HOME/strata/runs"
}

# click X Y
click() {
    xdotool mousemove --window "$window" "$1" "$2" click 1 sleep 0.4
}

# photograph NAME
photograph() {
    xdotool mousemove 0 0 sleep 2
    import -window "$window" -strip "$pictures/$1.png"
    echo "$pictures/$1.png"
}

switch_theme() {
    xdotool key alt+v sleep 0.5 key d
}
