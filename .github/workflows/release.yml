# Builds the tarball and the wheel for four systems, and tries each where it was built. Started by hand, it stops there.
# A tag `vVERSION` also makes a GitHub release of them. Where the repository variable PUBLISH_WHEELS is `true`, it then
# uploads the wheels to PyPI, which must know this workflow and its environment `pypi` as a trusted publisher.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs at least the glibc that it was built with, and these images have 2.28.
          - runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
            python: python3.12
          - runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
            python: python3.12
          - runner: macos-15-intel
            python: python3
          - runner: macos-15
            python: python3
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: make dist
      - name: Run the demo from the wheel, and from the tarball
        run: |
          "$PYTHON" -m venv "$RUNNER_TEMP/wheel"
          "$RUNNER_TEMP/wheel/bin/pip" install --no-index target/dist/*.whl
          mkdir "$RUNNER_TEMP/tarball"
          tar -xzf target/dist/*.tar.gz --strip-components 1 -C "$RUNNER_TEMP/tarball"
          for from in wheel tarball; do
            PATH="$RUNNER_TEMP/$from/bin:$PATH" examples/demo "$RUNNER_TEMP/$from/demo"
          done
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: target/dist/
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl > SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --notes 'See CHANGELOG.md.' dist/*
        env:
          GH_TOKEN: ${{ github.token }}

  wheels:
    if: vars.PUBLISH_WHEELS == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: rm dist/*.tar.gz # PyPI would take a tarball for Python source.
      - uses: pypa/gh-action-pypi-publish@release/v1
