#!/bin/sh
# Rebuilds the tuned module with iree-compile alone: sh rebuild.sh OUTPUT.vmfb
#
# The files in kernels/ hold some of the model's weights and the processor's features. With another
# model, target or compiler they would still compile, to a wrong module, so this refuses those.
set -eu
case ${1:?name the module to write} in
  /*) output=$1 ;;
  *) output=$PWD/$1 ;;
esac
cd "$(dirname "$0")"

refuse() {
  echo "error: the $1 has changed since this recipe was written; run halmark tune again" >&2
  exit 1
}

command -v iree-compile >/dev/null || { echo "error: there is no iree-compile on the PATH" >&2; exit 1; }
iree-compile --version | grep -qF -f compiler || refuse compiler
checker=$(command -v sha256sum || echo shasum -a 256)
# The original model need not be on this machine, since the recipe has its own copy.
$checker --check --quiet --ignore-missing checksums || refuse "model or the recipe"
echo 'module {}' | iree-compile - @flags --compile-to=preprocessing | cmp -s - target || refuse target
iree-compile model.mlir* @flags -o "$output"
