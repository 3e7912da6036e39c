# shellcheck shell=bash
# A virtual environment with the Python client. Source it after setup.sh.
# shellcheck disable=SC2154

venv=$root/.tools/python
client=$root/clients/python

# Installing also generates salvo.v1, so it is repeated when a proto changes.
need_client() {
  local inputs
  inputs=$(sha256sum "$client"/{pyproject.toml,hatch_build.py} "$root"/proto/salvo/v1/*.proto)
  [[ -d $client/src/salvo/v1 && $(cat "$venv/inputs" 2>/dev/null) == "$inputs" ]] && return
  uses_conda || need_packages python3 python3-venv
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  echo "Installing the Python client in $venv" >&2
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    --editable "${client}[dev]" hatchling >&2
  echo "$inputs" >"$venv/inputs"
}

need_selenium() {
  "$venv/bin/python" -c 'import selenium' 2>/dev/null ||
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile 'selenium>=4.20' >&2
}
