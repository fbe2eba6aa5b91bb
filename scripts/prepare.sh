# shellcheck shell=bash
# What the other scripts share: installing what is missing, and building. Source it from the project's root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/sixty
build_folder=build
# shellcheck disable=SC2034
azurite="azurite@3.35.0" minio="minio-server=2025.01.20.14.49.07"

# Installs the Debian packages that scripts/packages.txt lists for these purposes.
install_packages() {
  local purpose package wanted=() missing=() as_root=()
  for purpose in "$@"; do
    read -r -a wanted <<<"$(sed -n "s/^$purpose //p" scripts/packages.txt | tr '\n' ' ')"
    for package in "${wanted[@]}"; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
  done
  # Any Node.js will do, so Debian's is installed only where there is none.
  command -v npm >/dev/null || missing+=(npm)
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs the likes of: ${missing[*]}" >&2
    return 0
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing${as_root[*]:+ with sudo}: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs npm packages, given as NAME@VERSION, outside the checkout, and points NODE_PATH at them.
install_node_packages() {
  local folder
  folder=$cache/node-$(echo "$*" | sha256sum | cut -c1-12)
  if [[ ! -e $folder/installed ]]; then
    echo "Installing with npm, into $folder: $*" >&2
    mkdir -p "$folder"
    npm install --prefix "$folder" --silent --ignore-scripts --no-audit --no-fund "$@" >&2
    touch "$folder/installed"
  fi
  export NODE_PATH=$folder/node_modules
}

# Installs conda-forge's packages, given as NAME=VERSION, outside the checkout, and points SIXTY_CONDA_PROGRAMS at
# their programs. Fails if there is no micromamba, or that cannot get them.
install_conda_packages() {
  local folder
  folder=$cache/conda-$(echo "$*" | sha256sum | cut -c1-12)
  if [[ ! -e $folder/installed ]]; then
    command -v micromamba >/dev/null || return 1
    echo "Installing with micromamba, into $folder: $*" >&2
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 || return 1
    touch "$folder/installed"
  fi
  export SIXTY_CONDA_PROGRAMS=$folder/bin
}

# Arguments go to CMake, the first time.
# shellcheck disable=SC2120
configure() {
  install_packages build
  [[ -e $build_folder/build.ninja ]] || cmake -S . -B "$build_folder" -G Ninja "$@" >&2
}

# Builds these targets.
build() {
  configure
  cmake --build "$build_folder" --parallel "$(nproc)" --target "$@" >&2
}
