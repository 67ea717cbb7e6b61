#!/bin/sh
# A step of `git bisect run`. A commit is bad if a kernel whose name holds KERNEL takes more than
# TIMES as long as at the commit GOOD. One that does not build, or is too close to call, is skipped.
#
# Usage: git bisect run bisect.sh GOOD FILE KERNEL TIMES [FLAG]...
set -u
good=$1 file=$2 kernel=$3 times=$4
shift 4

before=$(mktemp -d)
trap 'rm -rf "$before"' EXIT
git -C "$(git rev-parse --show-toplevel)" archive "$good" | tar -x -C "$before" || exit 255

halmark compare --baseline="$before/$(git rev-parse --show-prefix)$file" --candidate="$file" \
  --format=json "$@" | python3 -c '
import json, sys
kernel, times = sys.argv[1], float(sys.argv[2])
rows = json.loads(sys.stdin.read() or "{}").get("rows", [])
intervals = [it["interval"] for it in rows if kernel in it["name"]]
print(kernel, "takes", intervals, "times as long")
if any(low > times for low, _ in intervals):
    sys.exit(1)
sys.exit(0 if intervals and all(high < times for _, high in intervals) else 125)
' "$kernel" "$times"
