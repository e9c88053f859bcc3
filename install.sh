#!/bin/sh
# Installs daybook in a private environment, then runs `daybook setup`.
set -eu

usage() {
  cat <<'END'
usage: ./install.sh [--host NAME]... [--project DIR] [--milvus [URI]] [--openai]

  --host NAME     wire only this host: claude-code, codex, opencode or openclaw
  --project DIR   wire only this project
  --milvus [URI]  search through Milvus: a Lite file, or the server at URI
  --openai        add the client for OpenAI-compatible endpoints

It can be run again, which also upgrades. `daybook uninstall` undoes it and keeps the journals.
END
}

root=$(cd "$(dirname "$0")" && pwd)
env=${XDG_DATA_HOME:-$HOME/.local/share}/daybook/env
extras=
for word in "$@"; do
  shift
  case $word in
    -h | --help) usage && exit 0 ;;
    --openai) extras=$extras,openai && continue ;;
    --milvus*) extras=$extras,lite ;;
    --host* | --project* | --json* | -j) ;;
    -*) echo "install.sh: unknown option $word" >&2 && usage >&2 && exit 2 ;;
  esac
  set -- "$@" "$word"
done
package=.${extras:+[${extras#,}]}

echo "Installing daybook and its packages in $env" >&2
if command -v uv >/dev/null 2>&1; then
  "$env/bin/python" -c '' 2>/dev/null || uv venv --quiet --no-project --allow-existing --seed --python '>=3.11' "$env"
  (cd "$root" && uv pip install --quiet --python "$env/bin/python" --compile-bytecode --reinstall-package daybook "$package")
else
  if ! "$env/bin/python" -m pip --version >/dev/null 2>&1; then
    for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
      "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1 && break
    done
    [ -n "$python" ] || { echo "install.sh: daybook needs Python 3.11 or newer. Install it, or uv, and try again" >&2 && exit 1; }
    "$python" -m venv --clear "$env"
  fi
  (cd "$root" && "$env/bin/python" -m pip install --quiet --disable-pip-version-check "$package") >&2
fi
DAYBOOK_INSTALLING=1 exec "$env/bin/python" -I -m daybook setup "$@"
