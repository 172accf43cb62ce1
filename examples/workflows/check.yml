# Checks the wiki on every pull request. Copy it to .github/workflows/, and set the repository
# variable OKF_TOOLS_GIT to the address from which you install okf-tools.
name: Check the wiki
on: [pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # Following evidence that moved, and checking a review, take the history.
          lfs: true # Or sources in Git LFS are only pointers, which nothing can be checked against.
      - run: cargo install --locked --git "$OKF_TOOLS_GIT" okf-tools
        env:
          OKF_TOOLS_GIT: ${{ vars.OKF_TOOLS_GIT }}
      # This only annotates the pull request.
      - run: okf-lint --new --format github wiki
        continue-on-error: true
      # It fails while the pull request leaves a statement outdated. All else that it finds is an annotation.
      - run: okf-stale --diff "origin/$GITHUB_BASE_REF" --format github wiki
      # Claims on lines that only moved or read otherwise need no writer, so they do not fail the check.
      - run: make repin check
