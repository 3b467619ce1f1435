name: Test
on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, labeled]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    # A draft waits until it is marked as ready, or gets the label `test`.
    if: ${{ !github.event.pull_request.draft || contains(github.event.pull_request.labels.*.name, 'test') }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    concurrency:
      group: test-${{ github.ref }}
      cancel-in-progress: ${{ github.event_name == 'pull_request' }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - uses: actions/setup-node@v4
        with: {node-version: 20}
      - name: Install Rust and valgrind
        run: |
          rustup update --no-self-update stable
          sudo apt-get update -qq
          sudo apt-get install -qq valgrind
      - id: suite
        run: scripts/test
