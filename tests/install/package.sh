#!/usr/bin/env bash
# Usage: package.sh BUILD_FOLDER. Makes the .deb, unpacks it outside the checkout, and has an ordinary user run the
# demo and docs/getting-started.md from it, on a network of their own, since that page uses the default ports.
set -euo pipefail

fail() {
  echo "FAILED: $*"
  exit 1
}

as_new_user() {
  cd "$HOME"
  dwloader -h | grep -e -rv >/dev/null || fail "dwloader does not answer"
  sixty demo
  sixty sql --data other --format csv -q "SELECT 6 * 10 AS answer" | grep -x 60 || fail "a query"

  local page=$root/usr/share/doc/sixty/docs/getting-started.md expected
  blocks() { awk -v opening="\`\`\`$1" '/^```/ { inside = $0 == opening; next } inside' "$page"; }
  blocks sh >page.sh
  timeout 120 bash -e page.sh >page.log 2>&1 || fail "the getting-started page: $(cat page.log)"
  while read -r expected; do
    tr -s ' ' <page.log | grep -F -- "$expected" || fail "the page promises '$expected': $(cat page.log)"
  done < <(blocks text | tr -s ' ')

  # shellcheck source=scripts/packaging/completion.bash
  source "$root/usr/share/bash-completion/completions/sixty"
  completes() {
    COMP_WORDS=(sixty "${@:2}") COMP_CWORD=$(($# - 1))
    _sixty sixty "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "'${*:2}' completes to '${COMPREPLY[*]}'"
  }
  completes "restore" resto
  completes "--max-rejects" load --max
  completes "reload" load --mode r
}

if [[ $1 == --inside ]]; then
  root=$2
  as_new_user
  exit
fi

# Its own first process, so that nothing outlives it.
isolated=(unshare --net --pid --mount-proc --kill-child)
ordinary=(setpriv --reuid=65534 --regid=65534 --clear-groups)
if ((EUID != 0)); then
  isolated+=(--user --map-current-user --keep-caps)
  ordinary=(setpriv --inh-caps=-all --ambient-caps=-all)
fi
"${isolated[@]}" ip link set lo up || exit 77

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cpack --config "$1/CPackConfig.cmake" -B "$scratch" -D CPACK_DEBIAN_COMPRESSION_TYPE=gzip
root=$scratch/root
dpkg-deb --extract "$scratch"/*.deb "$root"
dpkg-deb --field "$scratch"/*.deb Depends | grep libzmq5 || fail "the package names no dependencies"
for file in lib/systemd/system/sixty.service share/sixty/config/processes.toml share/doc/sixty/third-party/{cli11,preact}; do
  [[ -s $root/usr/$file ]] || fail "the package has no $file"
done

cp "$0" "$scratch/test.sh"
mkdir -m 777 "$scratch/home"
chmod 755 "$scratch"
"${isolated[@]}" sh -c 'ip link set lo up && exec "$@"' - "${ordinary[@]}" \
  env -i HOME="$scratch/home" PATH="$root/usr/bin:/usr/bin:/bin" bash "$scratch/test.sh" --inside "$root"
