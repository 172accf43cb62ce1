#!/bin/sh
# Holds a commit that breaks the wiki, or that describes a retired system as live.
set -e
wiki='wiki'
hold() { echo "The commit is held: $1." >&2; exit 1; }
okf-lint --staged --format text "$wiki" || hold 'mend the errors above'
okf-stale --staged --only retired-term --fail --format text "$wiki" || hold 'it describes something retired as live'
