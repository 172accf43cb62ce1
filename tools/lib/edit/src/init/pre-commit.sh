#!/bin/sh
# Holds a commit that breaks the wiki, or that describes a retired system as live.
set -e
wiki='wiki'
okf-lint --staged --format text "$wiki"
okf-stale --staged --only retired-term --fail --format text "$wiki"
