# shellcheck shell=bash
# Every stage starts with this: it goes to the top of the checkout, and ends by saying how long it took.
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." || exit

# A stage that leaves something behind defines its own.
clean_up() { :; }

finish() {
    clean_up
    local outcome=passed
    (($1 == 0)) || outcome=FAILED
    echo "== $2 $outcome after $((SECONDS / 60)) min $((SECONDS % 60)) s" >&2
}
stage=.ci/${0##*/}
trap 'exit 143' INT TERM # Or else a stage that is killed would say that it had passed.
trap 'finish $? "$stage"' EXIT
