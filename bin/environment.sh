# Sourced by the launchers: makes .venv on first use, and again whenever the dependencies change.
# Expects $root. Usage: prepare [EXTRA]
venv="$root/.venv"

prepare() {
    stamp="$venv/installed${1:+-$1}"
    cmp -s "$root/setup.cfg" "$stamp" && return
    echo "Setting up $venv. This happens once." >&2
    [ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$venv" >&2
    "$venv/bin/python" -m pip install --quiet --editable "$root${1:+[$1]}" >&2 </dev/null
    cp "$root/setup.cfg" "$stamp"
    cp "$root/setup.cfg" "$venv/installed"
}
