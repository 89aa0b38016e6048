# Sourced by the launchers: makes .venv on first use, and again whenever the dependencies change.
# Expects $root. Usage: prepare [EXTRA]
venv="$root/.venv"

is_new_enough() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

# An environment that an old Python made, or whose Python is gone, is made anew.
make_environment() {
    [ -x "$venv/bin/pip" ] && is_new_enough "$venv/bin/python" && return
    for python in "${PYTHON:-python3}" "${PYTHON:-python3.13}" "${PYTHON:-python3.12}" "${PYTHON:-python3.11}"; do
        is_new_enough "$python" || continue
        "$python" -m venv --clear "$venv" >&2
        return
    done
    echo "UBIU needs Python 3.11 or later. Install one, or name it: PYTHON=/path/to/python3 $0" >&2
    exit 1
}

prepare() {
    stamp="$venv/installed${1:+-$1}"
    cmp -s "$root/setup.cfg" "$stamp" && [ -x "$venv/bin/python" ] && return
    make_environment
    echo "Setting up $venv. This happens once." >&2
    "$venv/bin/python" -m pip install --quiet --editable "$root${1:+[$1]}" >&2 </dev/null
    # Where Python may not write bytecode itself, every run would compile UBIU's source again.
    "$venv/bin/python" -m compileall -q "$root/ubiu_proj" >&2 || true
    cp "$root/setup.cfg" "$stamp"
    cp "$root/setup.cfg" "$venv/installed"
}
