#!/usr/bin/env bash
# Builds the image with no registry and no Docker, as root on Debian 12 with buildah and debootstrap. The base is made
# from Debian's packages and this machine's Node. Usage: build-image.sh <work folder>
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
work=$(realpath -m "$1")
buildah=(buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs)

if [ ! -e "$work/base/.ready" ]; then
  rm -rf "$work/base"
  debootstrap --variant=minbase bookworm "$work/base"
  install -D "$(realpath "$(command -v node)")" "$work/base/usr/local/bin/node"
  mkdir -p "$work/base/usr/local/lib/node_modules"
  cp -a "$(dirname "$(dirname "$(realpath "$(command -v npm)")")")" "$work/base/usr/local/lib/node_modules/npm"
  ln -s ../lib/node_modules/npm/bin/npm-cli.js "$work/base/usr/local/bin/npm"
  container=$("${buildah[@]}" from scratch)
  "${buildah[@]}" add --quiet "$container" "$work/base" /
  "${buildah[@]}" config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  "${buildah[@]}" commit --quiet --rm "$container" browser-stream-base
  touch "$work/base/.ready"
fi

# npm trusts what this machine trusts, but only while the image is built.
cp /etc/ssl/certs/ca-certificates.crt "$work/trusted.crt"
printf 'cafile=/run/trusted.crt\nregistry=%s\n' "$(cd / && npm config get registry)" > "$work/npmrc"
"${buildah[@]}" build --isolation chroot --pull-never --build-arg BASE=browser-stream-base --tag browser-stream:0.1.0 \
  --volume "$work/trusted.crt:/run/trusted.crt:ro" --volume "$work/npmrc:/root/.npmrc:ro" "$source"
