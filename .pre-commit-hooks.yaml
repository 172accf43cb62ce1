# Both take the folder of the wiki in `args`.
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
