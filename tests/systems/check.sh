#!/usr/bin/env bash
# Proves the set-up and the portable file on fresh Debian systems, as an ordinary user. It needs root, for chroot.
# The systems stay in build-systems/, and each run makes them anew. Only what is committed is checked.
# Usage: tests/systems/check.sh [set-up|portable] [bookworm|trixie...]
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
((EUID == 0)) || exec sudo "$PWD/tests/systems/check.sh" "$@"

checks=() suites=()
for word in "$@"; do
    case $word in
    set-up | portable) checks+=("$word") ;;
    *) suites+=("$word") ;;
    esac
done
((${#checks[@]} > 0)) || checks=(set-up portable)
((${#suites[@]} > 0)) || suites=(bookworm trixie)
systems=$PWD/build-systems
checkout="/home/user/my work/strata copy"

# timed WHAT COMMAND...
timed() {
    local start=$SECONDS
    "${@:2}"
    echo "== $1: $(((SECONDS - start) / 60)) min $(((SECONDS - start) % 60)) s" | tee -a "$systems/times.txt" >&2
}

# make_system FOLDER SUITE [OPTION...]: the least that Debian installs, with one ordinary user.
make_system() {
    rm -rf --one-file-system "$1"
    debootstrap --variant=minbase "${@:3}" "$2" "$1" >"$1.log"
    cp /etc/hosts "$1/etc"
    chroot "$1" useradd --create-home --groups sudo user
}

# as_user FOLDER DIRECTORY COMMAND...: its mounts and processes end with it.
as_user() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    unshare --mount --pid --fork --kill-child bash -ec '
        mount --bind "$1" "$1"
        mount -t proc proc "$1/proc"
        mount --rbind /dev "$1/dev"
        mount --rbind /sys "$1/sys"
        chroot "$1" setpriv --reuid=user --regid=user --init-groups \
            env -i -C "$2" HOME=/home/user PATH=/usr/bin:/bin LANG=C.UTF-8 DISPLAY="${DISPLAY:-}" "${@:3}"' bash "$@"
}
unset DISPLAY

check_set_up() {
    local system=$systems/$1
    make_system "$system" "$1" --include=git,sudo
    echo "user ALL=(ALL) NOPASSWD: ALL" >"$system/etc/sudoers.d/user"
    git clone --quiet --bare --no-local . "$system/srv/strata.git"
    chroot "$system" chown -R user /srv/strata.git
    as_user "$system" / git clone --quiet file:///srv/strata.git "$checkout"

    timed "$1: ./run.sh, through one epoch" as_user "$system" "$checkout" ./run.sh --set training.epochs=1
    timed "$1: ./test.sh" as_user "$system" "$checkout" ./test.sh
}

# xvfb-run runs under sh, which would drop an exported function.
as_user_on_a_display() {
    xvfb-run --auto-servernum --server-args="-screen 0 1280x720x24 -ac" \
        bash -c "$(declare -f as_user); as_user \"\$@\"" bash "$@"
}

check_portable() {
    local system=$systems/$1-bare
    make_system "$system" "$1"
    install "$systems/bookworm$portable" "$system/home/user/strata"
    install tests/systems/use-portable.sh "$system/home/user"
    # The window finds this display by its abstract socket, which needs no file in the bare system.
    timed "$1: the portable file" as_user_on_a_display "$system" /home/user ./use-portable.sh
}

mkdir -p "$systems"
: >"$systems/times.txt"
installer/install-packages.sh tests/systems/packages.txt
if [[ ${checks[*]} == *set-up* ]]; then
    for suite in "${suites[@]}"; do check_set_up "$suite"; done
fi
if [[ ${checks[*]} == *portable* ]]; then
    # Built on the oldest system, whose C library the newer ones can stand in for.
    portable=$(timed "bookworm: installer/portable.sh" as_user "$systems/bookworm" "$checkout" installer/portable.sh)
    for suite in "${suites[@]}"; do check_portable "$suite"; done
fi
cat "$systems/times.txt"
