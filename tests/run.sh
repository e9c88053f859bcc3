#!/usr/bin/env bash
# Sets up .venv, then runs Biome, ruff, mypy and the tests. Other arguments go to pytest.
#   --quick    only the tests that need no download and no server; offline once .venv exists
#   --slow     also the tests that install packages, start Milvus Lite, open older stores, or repeat many times
#   --browsers also test the page, in Chromium and in Firefox
#   --coverage also report line coverage, with the processes of hooks and commands
#   --hosts    also test against the pinned hosts, a Milvus server, PowerShell and Ollama (Linux, micromamba)
#   --newest   also run a cross-section of the tests on the newest Python that the dependencies support
#   --oldest   also run the tests of what uses packages on the lowest versions that pyproject.toml allows
set -euo pipefail
cd "$(dirname "$0")/.."
cache=$PWD/.cache quick= slow= browsers= coverage= hosts= newest= oldest= rest=()
for word in "$@"; do
  case $word in
    --quick) quick=1 ;;
    --slow) slow=1 ;;
    --browsers) browsers=1 ;;
    --coverage) coverage=1 ;;
    --hosts) hosts=1 ;;
    --newest) newest=1 ;;
    --oldest) oldest=1 ;;
    *) rest+=("$word") ;;
  esac
done
unset PYTHONDONTWRITEBYTECODE

[ -x .venv/bin/uv ] || { python3 -m venv .venv && .venv/bin/python -m pip install --quiet uv; }
install() { .venv/bin/uv pip install --quiet --compile-bytecode --python "$1/bin/python" "${@:2}"; }
conda_forge() { micromamba create --quiet --yes --root-prefix "$cache/mamba" -c conda-forge --prefix "$@"; }
if [ -z "$quick" ] || [ ! -x .venv/bin/pytest ]; then
  install .venv --editable '.[dev]'
fi
if [ -n "$quick" ]; then
  exec .venv/bin/python -m pytest -q -n auto -m quick ${rest[@]+"${rest[@]}"}
fi

need() { # PROGRAM [DEBIAN_PACKAGE]
  command -v "$1" >/dev/null && return
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "tests/run.sh: the checks need $1. Install it and run this again" >&2
    exit 1
  fi
  apt-get update -qq && apt-get install -y -qq --no-install-recommends "${2:-$1}"
}
need strace
need npm
selected="not hosts"
[ -n "$slow" ] || selected+=" and not slow"
if [ -n "$browsers" ]; then
  need chromium
  need firefox firefox-esr
else
  selected+=" and not browser"
fi
# Tests often wait for a child process, so one worker more than there are cores keeps them busy.
tests=(.venv/bin/python -m pytest -q -n $(($(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal -m "$selected")
biome=2.6.11
[ -d "$cache/biome-$biome/node_modules/.bin" ] ||
  npm install --silent --ignore-scripts --prefix "$cache/biome-$biome" "@biomejs/biome@$biome"

"$cache/biome-$biome/node_modules/.bin/biome" ci --error-on-warnings lib/daybook/view/web hooks
.venv/bin/ruff check .
.venv/bin/ruff format --check .
.venv/bin/mypy lib/daybook scripts hooks evaluation
if [ -n "$coverage" ]; then
  export COVERAGE_FILE=$cache/coverage/data
  rm -rf "$cache/coverage" && mkdir -p "$cache/coverage"
  COVERAGE_ROOT=$PWD COVERAGE_PROCESS_START=$PWD/pyproject.toml \
    "${tests[@]}" ${rest[@]+"${rest[@]}"}
  COVERAGE_ROOT=$PWD .venv/bin/coverage combine --quiet
  COVERAGE_ROOT=$PWD .venv/bin/coverage report
else
  "${tests[@]}" ${rest[@]+"${rest[@]}"}
fi

if [ -n "$newest" ]; then
  version=3.14
  python=$(.venv/bin/uv python find --no-project $version 2>/dev/null || true)
  if [ -z "$python" ] && command -v micromamba >/dev/null; then
    python=$cache/python/bin/python
    [ -x "$python" ] || conda_forge "$cache/python" "python=$version"
  fi
  .venv/bin/uv venv --quiet --allow-existing --python "${python:-$version}" "$cache/newest"
  install "$cache/newest" --editable '.[dev]'
  "$cache/newest/bin/python" -m pytest -q -n auto tests/released/test_released_{api,hooks,store}.py \
    tests/test_cli.py \
    tests/{capture/test_session.py,common,hooks,inject,notes,why,work} tests/hosts/test_{readers,user_steps}.py \
    tests/search/test_{dates,ranking,results}.py tests/{redaction,skills/test_mining.py} \
    tests/{vectors/test_embedders,view/test_contents}.py
fi

if [ -n "$oldest" ]; then
  .venv/bin/uv venv --quiet --allow-existing --python .venv/bin/python "$cache/oldest"
  install "$cache/oldest" --resolution lowest-direct --editable '.[lite,mcp,openai]'
  install "$cache/oldest" hypothesis playwright pytest pytest-xdist
  "$cache/oldest/bin/python" -m pytest -q -n auto \
    tests/{test_cli,install/test_other_programs,vectors/test_embedders,hosts/test_readers}.py \
    tests/search/test_{expand_transcript,ranking,pipeline}.py tests/serve/test_mcp_server.py \
    tests/{skills/test_candidates,skills/test_effects,store/test_sources,view/test_contents}.py
fi

if [ -n "$hosts" ]; then
  if [ ! -e "$cache/hosts/ready" ]; then
    # The hosts' install scripts get a throwaway home, and only the variables that a download needs.
    kept=("HOME=$cache/npm-home" "PATH=$cache/node/node_modules/.bin:$PATH" "npm_config_userconfig=$HOME/.npmrc")
    while IFS= read -r line; do kept+=("$line"); done < <(env | grep -iE '^(npm_config_\w+|NODE_EXTRA_CA_CERTS|\w+_proxy)=')
    env -i "${kept[@]}" npm install --silent --prefix "$cache/node" node@24
    env -i "${kept[@]}" npm install --silent --prefix "$cache/hosts" \
      @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 openclaw@2026.9.6 \
      @google/gemini-cli@0.72.0 @github/copilot@1.0.102
    # Apart, because its program has the same name as version 1's.
    env -i "${kept[@]}" npm install --silent --prefix "$cache/hosts/opencode-2" @opencode/cli@2.2.5
    .venv/bin/uv venv --quiet --allow-existing --python .venv/bin/python "$cache/milvus"
    install "$cache/milvus" milvus==2.3.5 setuptools
    conda_forge "$cache/peers" powershell 'ollama=*=cpu*'
    touch "$cache/hosts/ready"
  fi
  # A private network with only loopback: nothing can reach out, and the Milvus server binds every interface.
  unshare --map-root-user --net --pid --fork --mount-proc --kill-child \
    sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && .venv/bin/python -m pytest -q -m hosts -n 2 --dist loadgroup'
fi
