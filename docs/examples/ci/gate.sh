#!/bin/sh
# Compares FILE in the working tree with FILE at the commit BASE, and writes comment.md and compare.html.
# Its status is that of `halmark compare`, so 3 means that the change is slower or wrong.
#
# Usage: gate.sh BASE FILE [FLAG]...
set -eu
base=$1 file=$2
shift 2

# The whole tree is unpacked, since a shader or a model may need the files beside it.
before=$(mktemp -d)
trap 'rm -rf "$before"' EXIT
git -C "$(git rev-parse --show-toplevel)" archive "$base" | tar -x -C "$before"

halmark compare --baseline="$before/$(git rev-parse --show-prefix)$file" --candidate="$file" \
  --fail_on=slower,outputs \
  --threshold=5% --budget=30s --format=markdown --report=compare.html "$@" > comment.md
