# shellcheck shell=bash disable=SC2154 # The options are flash.sh's.
# How flash.sh talks to the builder. Everything that changes something goes through `run`, which a dry run only prints.

fail() { echo "flash.sh: $*" >&2 && exit 1; }

run() {
    [[ $dry_run ]] || { "$@"; return; }
    local word line=
    for word; do
        if [[ $word =~ ^[[:alnum:]_./:=@+,-]+$ ]]; then line+=" $word"; else line+=" '${word//\'/\'\\\'\'}'"; fi
    done
    echo "   $line"
}

as_root() {
    if ((EUID)) || [[ $dry_run ]] || command -v sudo >/dev/null; then run sudo "$@"; else run "$@"; fi
}

# ask VARIABLE QUESTION DRY_ANSWER [-s]     -s hides the typing
ask() {
    printf '%s ' "$2"
    if [[ $dry_run ]]; then
        printf -v "$1" %s "$3" && echo "$3"
        return
    fi
    IFS= read -r "${@:4}" "${1?}" || { echo && fail "there was no answer"; }
    [[ -t 0 && $# == 3 ]] || echo
}

# Goes on only if the builder types this word.
confirm() {
    local answer
    ask answer "Type \"$1\" to go on:" "$1"
    [[ $answer == "$1" ]] || fail "stopped. The board has not been touched"
}

# `steps` holds each step's function, then its title.
take_steps() {
    trap '(($? == 0)) || echo "Stopped at: ${steps[step + 1]}. Run ./flash.sh again to go on from there." >&2' EXIT
    for ((step = 0; step < ${#steps[@]}; step += 2)); do
        printf '\n[%d/%d] %s\n' $((step / 2 + 1)) $((${#steps[@]} / 2)) "${steps[step + 1]}"
        "${steps[step]}"
    done
    trap - EXIT
}

finish() {
    if [[ $dry_run ]]; then printf '\nThat was a dry run: nothing was done.\n'; else printf '%s\n' '' Done. "$@"; fi
}
