#!/bin/sh
# Installs the Debian packages that the given lists name, one a line, unless they are all there.
set -eu

missing=
wanted=$(sed 's/#.*//' "$@" | sort -u)
if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian, so nothing is installed. The packages there are:" >&2
  echo "$wanted" | xargs >&2
  exit 0
fi
for package in $wanted; do
  dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "installing$missing" >&2
as_root=
if [ "$(id -u)" -ne 0 ]; then
  command -v sudo >/dev/null || { echo "As root, run: apt-get install$missing" >&2; exit 1; }
  as_root=sudo
fi
$as_root apt-get update -qq
echo "$missing" | $as_root env DEBIAN_FRONTEND=noninteractive \
  xargs apt-get install -qq -y --no-install-recommends
