# Each night, re-pins the claims that moved, has a model do the `repair` tasks, and opens a pull request.
# Copy it to .github/workflows/. It needs the variables OKF_TOOLS_GIT and OKF_MODEL, the provider's key as a
# secret, and the repository setting that lets workflows create pull requests.
name: Refresh the wiki
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
jobs:
  refresh:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # Following evidence that moved takes the history.
          lfs: true # Or sources in Git LFS are only pointers, which nothing can be checked against.
      - run: cargo install --locked --git "$OKF_TOOLS_GIT" okf-tools
        env:
          OKF_TOOLS_GIT: ${{ vars.OKF_TOOLS_GIT }}
      - uses: actions/cache/restore@v5
        with:
          path: ~/.cache/okf-tools
          key: okf-answers-${{ github.run_id }}
          restore-keys: okf-answers-
      # One refused repair, or the cap, fails this step. The repairs that landed still get their pull request.
      - id: refresh
        continue-on-error: true
        run: make --keep-going refresh index LLM_FLAGS='--max-calls 200'
        env:
          OKF_MODEL: ${{ vars.OKF_MODEL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/cache/save@v5
        with:
          path: ~/.cache/okf-tools
          key: okf-answers-${{ github.run_id }}
      # A pull request that this token opens starts no other workflow by itself, so it is checked here.
      - id: check
        continue-on-error: true
        run: make check
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add wiki
          git diff --cached --quiet && exit 0
          git switch -c wiki-refresh
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m 'Refresh the wiki' --trailer 'Wiki-Op: refresh'
          git push --force origin wiki-refresh
          [ -n "$(gh pr list --head wiki-refresh --json number --jq '.[]')" ] || gh pr create --fill --head wiki-refresh
      - if: steps.refresh.outcome == 'failure' || steps.check.outcome == 'failure'
        run: echo 'Some claims are still stale; see the steps above.' && exit 1
