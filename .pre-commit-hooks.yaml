# Each takes the folder of the wiki in `args`. The hooks whose ids end in -system use the tools on the PATH; the others
# build them. `pre-commit run --all-files` stages nothing, so in CI use okf-lint-all.
- id: okf-lint
  name: okf-lint
  description: Hold a commit that breaks the wiki.
  entry: okf-lint --staged --format text
  args: [wiki]
  language: rust
  pass_filenames: false
  always_run: true
- id: okf-retired-terms
  name: okf-stale (retired terms)
  description: Hold a commit that describes a retired system as live.
  entry: okf-stale --staged --only retired-term --fail --format text
  args: [wiki]
  language: rust
  pass_filenames: false
  always_run: true
- id: okf-lint-all
  name: okf-lint (the whole wiki)
  description: Fail on any error in the wiki, old or new.
  entry: okf-lint --format text
  args: [wiki]
  language: rust
  pass_filenames: false
  always_run: true
- id: okf-lint-system
  name: okf-lint
  description: Hold a commit that breaks the wiki.
  entry: okf-lint --staged --format text
  args: [wiki]
  language: system
  pass_filenames: false
  always_run: true
- id: okf-retired-terms-system
  name: okf-stale (retired terms)
  description: Hold a commit that describes a retired system as live.
  entry: okf-stale --staged --only retired-term --fail --format text
  args: [wiki]
  language: system
  pass_filenames: false
  always_run: true
- id: okf-lint-all-system
  name: okf-lint (the whole wiki)
  description: Fail on any error in the wiki, old or new.
  entry: okf-lint --format text
  args: [wiki]
  language: system
  pass_filenames: false
  always_run: true
