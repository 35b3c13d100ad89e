# shellcheck shell=bash
# Shared by the scripts: moves to the project's root, and installs what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 1

# The python3 on PATH may be one that cannot see Debian's python3-* packages.
export PYTHON=/usr/bin/python3

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing, without starting or enabling any service.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so these or their equivalents are up to you: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}" >&2
  (
    # Debian starts a server when it is installed, unless this file says no.
    policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
      trap 'as_root rm -f "$policy"' EXIT
      printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
      as_root chmod +x "$policy"
    fi
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  )
  for package in "${missing[@]}"; do
    case $package in
      nginx | haproxy | postgresql | redis-server) as_root systemctl disable "$package" 2>/dev/null || true ;;
      nghttp2-proxy) as_root systemctl disable nghttpx 2>/dev/null || true ;;
    esac
  done
}

# unpack_package METAPACKAGE FOLDER: unpacks the package that it stands for, without installing anything.
unpack_package() {
  mkdir -p "$2"
  as_root apt-get update -qq
  (
    cd "$2" || exit 1
    apt-get download -qq "$(apt-cache depends "$1" | awk '$1 == "Depends:" { print $2; exit }')"
    dpkg-deb --extract ./*.deb .
  )
}

# Puts Debian's cloud kernel where the tests that need a guest look for it.
fetch_guest_kernel() {
  [[ ! -f build/guest/vmlinuz && $(uname -m) == x86_64 ]] && command -v apt-get >/dev/null || return 0
  unpack_package linux-image-cloud-amd64 build/guest/package
  mv build/guest/package/boot/vmlinuz-* build/guest/vmlinuz
  rm -r build/guest/package
}

# configure PRESET [CMAKE OPTIONS…]
configure() {
  local preset=$1
  shift
  install_packages clang-19 lld-19 llvm-19 cmake ninja-build libboost1.81-dev libbpf-dev libbrotli-dev libcli11-dev \
    libelf-dev libevent-dev \
    libfmt-dev libnghttp2-dev libre2-dev libssl-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev zlib1g-dev
  command -v npm >/dev/null || install_packages nodejs npm
  cmake --preset "$preset" --log-level=WARNING "$@" >/dev/null
}

# build PRESET [CMAKE OPTIONS…]
build() {
  configure "$@"
  cmake --build --preset "$1" --parallel "$(getconf _NPROCESSORS_ONLN)" >&2
}

# Puts Node 24 first on PATH for the tests, and installs the npm packages that they use.
set_up_node() {
  local own=$PWD/build/node
  if ! node -e 'process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)' 2>/dev/null; then
    if [[ ! -x $own/bin/node ]] && command -v micromamba >/dev/null; then
      micromamba create --yes --quiet --prefix "$own" --channel conda-forge nodejs=24 >&2
    fi
    if [[ ! -x $own/bin/node ]]; then
      echo "Node 24 was not found, nor micromamba to fetch it with; the tests that need it will be skipped." >&2
      return
    fi
    export PATH=$own/bin:$PATH
  fi
  install_modules tests/e2e
}

install_modules() {
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] ||
    npm ci --prefix "$1" --no-audit --no-fund --ignore-scripts >&2
}
