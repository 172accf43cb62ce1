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
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Following evidence that moved takes the history.
      - run: cargo install --locked --git "$OKF_TOOLS_GIT" okf-tools
        env:
          OKF_TOOLS_GIT: ${{ vars.OKF_TOOLS_GIT }}
      - run: okf-lint --format github wiki
      - run: okf-stale --format github wiki
      - run: okf-index --fail --format paths wiki
      - run: okf-claims --where '.state == "stale" or .state == "unresolved"' --fail --format text wiki
