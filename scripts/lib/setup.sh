# shellcheck shell=bash
# Installs what the scripts need: from apt, or without it from conda-forge. Source it; it moves to no
# other folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools_dir=$root/.tools/env

# SALVO_PACKAGES=conda chooses conda-forge where there is apt too.
uses_conda() { [[ ${SALVO_PACKAGES:-} == conda ]] || ! command -v apt-get >/dev/null; }

# need_micromamba WHAT
need_micromamba() {
  command -v micromamba >/dev/null && return
  echo "$1 must come from conda-forge: install micromamba, and run this again." >&2
  return 1
}

# Makes the environment of environment.yml, and enters it.
enter_conda_environment() {
  local prefix=$root/.tools/current options=$-
  [[ ${CONDA_PREFIX:-} == "$prefix" ]] && return
  need_micromamba "Without apt, the compiler and the libraries"
  if ! cmp -s "$root/environment.yml" "$prefix/environment.yml"; then
    echo "Installing environment.yml's packages in $prefix" >&2
    micromamba create -y -q -p "$prefix" -f "$root/environment.yml" >&2
    cp "$root/environment.yml" "$prefix"
  fi
  set +u # The packages' own scripts read unset variables.
  eval "$(micromamba shell activate --shell bash --prefix "$prefix")"
  if [[ $options == *u* ]]; then set -u; fi
  export CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
}
if uses_conda; then enter_conda_environment; fi

# need_packages NAME...: installs the Debian packages that are missing.
need_packages() {
  if uses_conda; then
    echo "There is no apt, so install the equivalents of these yourself: $*" >&2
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
  uses_conda && return
  need_packages g++ cmake ninja-build pkg-config \
    libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc \
    libhwy-dev libssl-dev libfmt-dev libspdlog-dev libcli11-dev \
    draco libdraco-dev libmeshoptimizer-dev nlohmann-json3-dev rapidjson-dev \
    libqhull-dev libassimp-dev libabsl-dev libxxhash-dev \
    prometheus-cpp-dev libstb-dev libtomlplusplus-dev zlib1g-dev \
    libcpp-httplib-dev esbuild libjs-three libjs-chart.js \
    libgtest-dev libgmock-dev librandom123-dev libzstd-dev liblz4-dev
}

need_lint_tools() {
  need_packages git clang-format-19 shellcheck node-chart.js
  need_go_packages
  # Since version 21, clang-tidy passes over system headers, which makes it several times faster.
  need_conda_tools buf ruff mypy prettier eslint=9 typescript=5 clang-tools=22 clang=22
}

# gRPC panics with version 1.3 of golang/protobuf, which apt would choose.
need_go_packages() {
  need_packages golang-github-golang-protobuf-1-5-dev golang-go golang-google-grpc-dev \
    protobuf-compiler protoc-gen-go protoc-gen-go-grpc openssl
}

need_browser() { need_packages chromium chromium-driver fonts-inter fonts-dejavu-core; }

# need_conda_tools NAME[=VERSION]...: installs conda-forge packages into $tools_dir.
need_conda_tools() {
  local spec missing=() verb=create
  for spec in "$@"; do
    compgen -G "$tools_dir/conda-meta/${spec%%=*}-[0-9]*.json" >/dev/null || missing+=("$spec")
  done
  ((${#missing[@]})) || return 0
  need_micromamba "${missing[*]}"
  [[ -d $tools_dir/conda-meta ]] && verb=install
  micromamba "$verb" -y -q -p "$tools_dir" -c conda-forge "${missing[@]}" >&2
}

# Sets SALVO_PROGRAM, and builds it unless the caller has named one.
need_program() {
  [[ -n ${SALVO_PROGRAM:-} ]] || "$root/scripts/build" release salvo
  SALVO_PROGRAM=$(realpath "${SALVO_PROGRAM:-$root/build/release/salvo}")
  export SALVO_PROGRAM
}
