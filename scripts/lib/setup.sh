# shellcheck shell=bash
# Installs what the scripts need, on Debian 12. Source it; it moves to no other folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools_dir=$root/.tools/env

# need_packages NAME...: installs the Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so install the equivalents of these yourself: $*" >&2
    return
  fi
  local name missing=() as_root=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_build_packages() {
  need_packages g++ cmake ninja-build pkg-config \
    libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc grpc-proto \
    libhwy-dev libssl-dev libfmt-dev libspdlog-dev libcli11-dev \
    draco libdraco-dev libmeshoptimizer-dev nlohmann-json3-dev rapidjson-dev \
    libqhull-dev libassimp-dev libabsl-dev libxxhash-dev \
    prometheus-cpp-dev libstb-dev libtomlplusplus-dev zlib1g-dev \
    libcpp-httplib-dev esbuild libjs-three libjs-chart.js \
    libgtest-dev libgmock-dev librandom123-dev libzstd-dev liblz4-dev
}

need_lint_tools() {
  need_packages git clang-format-19 clang-tidy-19 shellcheck node-chart.js
  need_conda_tools buf ruff mypy prettier eslint=9 typescript=5
}

# need_conda_tools NAME[=VERSION]...: installs conda-forge packages into $tools_dir.
need_conda_tools() {
  local spec missing=() verb=create
  for spec in "$@"; do
    compgen -G "$tools_dir/conda-meta/${spec%%=*}-[0-9]*.json" >/dev/null || missing+=("$spec")
  done
  ((${#missing[@]})) || return 0
  if ! command -v micromamba >/dev/null; then
    echo "${missing[*]} must come from conda-forge: install micromamba, and run this again." >&2
    return 1
  fi
  [[ -d $tools_dir/conda-meta ]] && verb=install
  micromamba "$verb" -y -q -p "$tools_dir" -c conda-forge "${missing[@]}" >&2
}
