#!/bin/sh
# Usage: create_venv.sh FOLDER [PYTHON]
set -eu

for python in ${2:-python3 python3.15 python}; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null || continue
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        package=$("$python" -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')
        echo "Python's venv module is missing. On Debian or Ubuntu: sudo apt-get install $package" >&2
        command -v apt-get >/dev/null || exit 1
        [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
        $sudo apt-get update
        $sudo apt-get install --yes "$package"
    fi
    echo "Installing Headrace into $1. The first time takes a minute or two."
    exec "$python" -m venv "$1"
done
echo "Headrace needs Python 3.15 or later. If you have one elsewhere, add PYTHON=/path/to/python to the command." >&2
exit 1
