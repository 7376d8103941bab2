# shellcheck shell=bash
# Shared by the scripts. Everything here writes to standard error.

ROOT=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
BUILD=$ROOT/build

# Each line of a list: Debian's package, then "command:NAME", "header:PATH" or "optional:PATH" to
# recognise it on another distribution.
# shellcheck disable=SC2034
PRODUCT_PACKAGES="
g++ command:c++
cmake command:cmake
ninja-build command:ninja
libfmt-dev header:fmt/core.h
libcli11-dev header:CLI/CLI.hpp
nlohmann-json3-dev header:nlohmann/json.hpp
libdlpack-dev header:dlpack/dlpack.h
libhwloc-dev header:hwloc.h
libxxhash-dev header:xxhash.h
libyaml-cpp-dev header:yaml-cpp/yaml.h
libsqlite3-dev header:sqlite3.h
libeigen3-dev header:eigen3/Eigen/Core
libsimdjson-dev header:simdjson.h
zlib1g-dev header:zlib.h
libjs-d3 optional:/usr/share/javascript/d3/d3.min.js
libcpp-httplib-dev optional:httplib.h
pkgconf optional:pkg-config
libdnnl-dev optional:oneapi/dnnl/dnnl.hpp
libopenblas0 optional:libopenblas.so.0
"

say() { echo "opgauge: $*" >&2; }

die() {
  say "$@"
  exit 2
}

is_present() {
  local name=${1#*:}
  case $1 in
    command:*) command -v "$name" >/dev/null ;;
    *:/*) [[ -e $name ]] ;;
    *.so*) PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep -F "$name" >/dev/null ;;
    optional:*) command -v "$name" >/dev/null || is_present "header:$name" ;;
    *) echo "#if !__has_include(<$name>)
#error
#endif" | "${CXX:-c++}" -x c++ -E - >/dev/null 2>&1 ;;
  esac
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

apt_install() {
  local as_root=()
  if [[ $(id -u) != 0 ]]; then
    command -v sudo >/dev/null || die "as root, run: apt-get install $*"
    as_root=(sudo)
  fi
  say "installing with apt-get: $*"
  "${as_root[@]}" apt-get update -qq >&2 || say "apt-get update failed; trying the lists at hand"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    -o DPkg::Lock::Timeout=300 --no-remove --no-install-recommends "$@" >&2 </dev/null ||
    die "apt-get could not install: $*"
}

# Installs what a list lacks with apt-get; without apt-get, says what that is.
need_packages() {
  local package sign installed missing=() optional=()
  if has_apt; then
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
    while read -r package sign; do
      [[ -z $package ]] || grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
    done <<<"$1"
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
    return
  fi
  while read -r package sign; do
    if [[ -z $package ]] || is_present "$sign"; then continue; fi
    if [[ $sign == optional:* ]]; then
      optional+=("${sign#*:} (Debian: $package)")
    else
      missing+=("${sign#*:} (Debian: $package)")
    fi
  done <<<"$1"
  for package in "${optional[@]}"; do say "going on without $package"; done
  for package in "${missing[@]}"; do say "missing: $package"; done
  ((${#missing[@]} == 0)) || die "install those with this system's package manager, then run again"
}

# A Python environment under build/ with the packages of a requirements file.
need_python_packages() {
  local stamp
  stamp=$BUILD/venv/$(basename "$1")
  cmp -s "$1" "$stamp" && "$BUILD/venv/bin/python" -c '' 2>/dev/null && return
  say "installing into build/venv with pip: $(xargs <"$1")"
  python3 -m venv "$BUILD/venv" >&2 &&
    "$BUILD/venv/bin/pip" install --quiet --requirement "$1" >&2 &&
    cp "$1" "$stamp"
}

# Whether these arguments need torch or NumPy, and the user has no environment for them. The
# download is some 3 GB, so a run of C++ kernels alone goes without.
lacks_python_for() {
  local names='\.py(:| )|[ =](torch|numpy) |--impl[ =][^ ]*:|--(reference|config|discover)|--device[ =]npu|\.(np[yz]|pth?|safetensors)'
  # Its wheels also bring a GPU's libraries, which are of no use without a driver.
  if is_present library:libcuda.so.1 || [[ -e /dev/kfd ]]; then names+='|--device[ =](cuda|hip|rocm)'; fi
  [[ -z ${VIRTUAL_ENV:-}${CONDA_PREFIX:-} && " $* " != *" --python"* ]] || return 1
  [[ " $* " =~ $names || (${1:-} == profile && " $* " =~ \ python3?\ ) || (${1:-} == compare && -d mindspeed_ops) ]] || return 1
  [[ -f $BUILD/venv/requirements-python.txt ]] || ! python3 -c 'from importlib.util import find_spec as find
exit(not (find("torch") and find("numpy")))' 2>/dev/null
}

# Whether these arguments, or a configuration, may need Jinja2 and matplotlib.
lacks_renderers_for() {
  [[ " $* " =~ \ --(charts|template|config)[\ =] || (-f opgauge.yaml && ${1:-} =~ ^(compare|tune|profile|report)$) ]] || return 1
  [[ -f $BUILD/venv/requirements-report.txt ]] || ! python3 -c 'import jinja2, matplotlib' 2>/dev/null
}

# Holds the build folder until the calling shell ends, so that two runs do not build at once.
lock_build() {
  mkdir -p "$BUILD"
  exec 9>"$BUILD/.lock"
  flock 9
}

# Shows CMake's output only if it fails.
configure() {
  local log
  log=$(cd "$ROOT" && cmake --preset "$@" 2>&1) || die "CMake failed:"$'\n'"$log"
}
