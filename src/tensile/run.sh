#!/bin/sh
# Runs Tensile on tuning files of this folder; each one's results go to work/NAME.
#   TENSILE_DIR=/path/to/tensilelite ./run.sh NAME.yaml...
set -eu

build_dir=SETTING
tensile_dir=$(cd "${TENSILE_DIR:?set it to the folder that holds Tensile/bin/Tensile}" && pwd)
build_dir=${BUILD_DIR:-$build_dir}
case $build_dir in
  /*) ;;
  "~"/*) build_dir=$HOME/${build_dir#??} ;;
  *) build_dir=$tensile_dir/$build_dir ;;
esac
cd "$(dirname "$0")"

find_client() {
  find "$build_dir/" -type f \( -name tensile_client -o -name tensilelite-client \) 2>/dev/null |
    head -n 1
}

status=0
for file in "$@"; do
  file=${file##*/}
  work=$PWD/work/${file%.yaml}
  if cmp -s "./$file" "$work/finished.yaml"; then
    echo "$file: already done" >&2
    continue
  fi

  # The first run builds the benchmark client, and the others wait for it and use it.
  mkdir -p "$work"
  exec 9>work/.client.lock
  if [ -z "$(find_client)" ]; then flock 9 2>/dev/null || true; fi
  client=$(find_client)
  if [ -n "$client" ]; then
    exec 9>&-
    option=--prebuilt-client=$client
  else
    option=--client-build-path=$build_dir
  fi

  echo "$file: tuning" >&2
  if "$tensile_dir/Tensile/bin/Tensile" "$PWD/$file" "$work" "$option" >"$work/log.txt" 2>&1; then
    cp "./$file" "$work/finished.yaml"
  else
    echo "$file: failed; see $work/log.txt" >&2
    status=1
  fi
done
exit "$status"
