# shellcheck shell=bash
# Installs what the scripts in the folder above need.

# Installs each Debian package whose program is missing.
need_programs() {
  local program missing=()
  for program in "$@"; do command -v "$program" >/dev/null || missing+=("$program"); done
  [ ${#missing[@]} -eq 0 ] || { apt-get update -qq && apt-get install -qq -y "${missing[@]}"; } >/dev/null
}

# Puts Node.js 22 or later on PATH. Debian 12 has an older one, so conda-forge's is installed under the given folder.
need_node() {
  node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null && return
  command -v micromamba >/dev/null || { echo "This test needs Node.js 22, or micromamba to install it." >&2; return 1; }
  [ -x "$1/bin/node" ] || micromamba create -q -y -p "$1" -c conda-forge nodejs=22 >/dev/null
  PATH="$1/bin:$PATH"
}

# Installs npm packages into the given folder, unless the same ones are there.
need_packages() {
  local folder=$1
  shift
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$*" ] && return
  mkdir -p "$folder"
  npm install --prefix "$folder" --silent --no-audit --no-fund --ignore-scripts "$@"
  echo "$*" >"$folder/installed"
}

# need_python_package FOLDER REQUIREMENT: installs it into a virtual environment there, unless that was done before.
need_python_package() {
  grep -qsxF "$2" "$1/installed" && return
  python3 -c 'import ensurepip' 2>/dev/null || need_programs python3-venv
  [ -x "$1/bin/python" ] || python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check "$2"
  echo "$2" >>"$1/installed"
}
