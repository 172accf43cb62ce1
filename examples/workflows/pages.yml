# Publishes the wiki on GitHub Pages at each push to main. Copy it to .github/workflows/, set the repository variable
# OKF_TOOLS_GIT, and choose "GitHub Actions" as the source under Settings, Pages.
# The site of a private repository may be public: see okf-publishing(7) for what it holds.
name: Publish the wiki
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  pages: write
  id-token: write
concurrency: pages
jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # Reviews, and the dates of changes, are checked against the history.
          lfs: true # Or sources in Git LFS are only pointers, which nothing can be checked against.
      - run: cargo install --locked --git "$OKF_TOOLS_GIT" okf-tools --no-default-features --features site --bin okf-site
        env:
          OKF_TOOLS_GIT: ${{ vars.OKF_TOOLS_GIT }}
      - id: pages
        uses: actions/configure-pages@v6
      - run: okf-site --out "$RUNNER_TEMP/site" --url "$URL" wiki > /dev/null
        env:
          URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site
      - id: deploy
        uses: actions/deploy-pages@v5
