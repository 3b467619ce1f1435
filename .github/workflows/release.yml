name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  # A run that is started by hand builds and tries the files, and publishes nothing.
  workflow_dispatch:
    inputs:
      target:
        description: A target of scripts/dist, or all
        default: all

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - uses: actions/setup-node@v4
        with: {node-version: 20}
      - run: rustup update --no-self-update stable
      - id: version
        name: Hold the tag to the version
        if: github.event_name == 'push'
        run: test "v$(cargo pkgid --package flowexpr | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      - id: dist
        run: scripts/dist --target "$TARGET"
        env:
          TARGET: ${{ inputs.target || 'all' }}
      - id: try
        run: scripts/try-dist dist/*
      - uses: actions/upload-artifact@v4
        with: {name: dist, path: dist}

  publish:
    needs: build
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {name: dist, path: dist}
      - id: create
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
