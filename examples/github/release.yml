name: Release
on:
  pull_request:
    paths-ignore: ["**.md"]
  push:
    tags: ["v[0-9]+.*"]

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      docs: ${{ steps.diff.outputs.docs }}
    steps:
      - uses: actions/checkout@v4
      - id: diff
        run: scripts/what-changed >> "$GITHUB_OUTPUT"

  test:
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - id: unit
        run: cargo test
      - name: Keep the logs
        if: failure()
        uses: actions/upload-artifact@v4
        with: {name: "logs-${{ runner.os }}", path: target/logs}

  docs:
    needs: plan
    if: needs.plan.outputs.docs == 'true'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo doc

  build:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo package

  release:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: publish
        run: cargo publish
        env:
          VERSION: ${{ github.ref_name }}
          CARGO_REGISTRY_TOKEN: ${{ secrets.CRATES_TOKEN }}
