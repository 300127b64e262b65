#!/bin/sh
# Strata in one file: this script, and after it an archive that the first start unpacks into the user's cache.
set -eu

if [ "${1:-}" = --help ]; then
    cat <<END
$0 [FILE|RUN]...   Open the window. With no display and no arguments, train the default example.
$0 cli COMMAND...  Run the command line. So does a link to this file that is named strata-cli.
$0 --prefix        Print the folder that holds the programs, the templates and the manual.
END
    exit
fi

case ${XDG_CACHE_HOME:-} in
/*) prefix=$XDG_CACHE_HOME/strata/portable/@ID@ ;;
*) prefix=$HOME/.cache/strata/portable/@ID@ ;;
esac
if [ ! -d "$prefix" ]; then
    echo "Unpacking Strata into $prefix" >&2
    mkdir -p "${prefix%/*}"
    partial=$(mktemp -d "$prefix.XXXXXX")
    trap 'rm -rf "$partial"' EXIT
    trap 'exit 130' HUP INT TERM
    if ! tail -n "+$(sed -n '/^# The archive follows/{=;q;}' "$0")" "$0" | tail -n +2 | tar -xzf - -C "$partial"; then
        echo "Strata cannot be unpacked. The disk is full, or $0 is damaged." >&2
        exit 1
    fi
    # Another start may have got there first.
    mv -T "$partial" "$prefix" 2>/dev/null || rm -rf "$partial"
fi

if [ "${0##*/}" = strata-cli ]; then
    exec "$prefix/bin/strata-cli" "$@"
elif [ "${1:-}" = cli ]; then
    shift
    exec "$prefix/bin/strata-cli" "$@"
elif [ "${1:-}" = --prefix ]; then
    echo "$prefix"
elif [ "${1:-}" = --version ]; then
    exec "$prefix/bin/strata-cli" --version
elif [ $# -gt 0 ] || [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
    exec "$prefix/bin/strata" "$@"
else
    echo "There is no display, so the default example trains here. Ctrl-C saves and stops." >&2
    exec "$prefix/bin/strata-cli" train "$prefix/share/strata/templates/fashion-cnn.json"
fi
exit
# The archive follows.
