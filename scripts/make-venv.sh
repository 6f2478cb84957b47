#!/bin/sh
# Makes the environment $1 with $PYTHON, or else with one of the versions that follow. The last is fetched if need be.
set -eu
venv=$1
shift
versions=$*

suits() {
    version=$("$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null) || return 1
    case " $versions " in *" $version "*) return 0 ;; *) return 1 ;; esac
}

if [ -n "${PYTHON:-}" ]; then
    suits "$PYTHON" && exec "$PYTHON" -m venv "$venv"
    echo "$PYTHON is not one of the supported versions of Python: $versions" >&2
    exit 1
fi
for suffix in 3 $versions; do
    suits "python$suffix" && exec "python$suffix" -m venv "$venv"
done
echo "There is no Python $versions on PATH, so $suffix is fetched into $venv/python." >&2
rm -rf "$venv/python"
sh "$(dirname "$0")/fetch-python.sh" "$venv/python" "$suffix"
"$venv/python/bin/python" -m venv "$venv"
