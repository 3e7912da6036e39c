# shellcheck shell=bash
# For scripts that run the cuda backend. Source it after setup.sh.

emulator=${root:?}/tests/emulator/run

# has_cuda PRESET: whether that build has the cuda backend, and so the emulator.
has_cuda() { grep -q '^build ptx_emulator:' "$root/build/$1/build.ninja"; }

has_gpu() { [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]; }

# verify_on_emulator ARGUMENT...: `salvo verify`. By itself, it passes when a backend cannot run.
verify_on_emulator() {
  local report status=0
  report=$("$emulator" --strict-ieee "$root/build/release/salvo" verify "$@") || status=$?
  echo "$report"
  ((status == 0)) && grep -q '^cuda  *same bytes' <<<"$report"
}
