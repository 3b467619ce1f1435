"""Workflows for GitHub Actions, of the kinds and sizes that repositories have. Every checker should pass them."""

import random
from pathlib import Path

TRIGGERS = """\
name: CI {number}

on:
  push:
    branches: [main, "release/**"]
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  pull_request:
    paths-ignore: ["docs/**", "**.md"]
  workflow_dispatch:
    inputs:
      level:
        description: How much to log
        type: choice
        options: [info, debug]
        default: info
      publish:
        description: Publish the packages
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  CARGO_TERM_COLOR: always
  LOG_LEVEL: ${{ inputs.level || 'info' }}

jobs:
  # The other jobs run only if something that they depend on has changed.
  plan:
    runs-on: ubuntu-latest
    outputs:
      code: ${{ steps.diff.outputs.code }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - id: diff
        env:
          BASE: ${{ github.event.pull_request.base.sha || 'HEAD^' }}
        run: git diff --quiet "$BASE" -- src || echo code=true >> "$GITHUB_OUTPUT"
"""

JOB = """
  test-{number}:
    name: Test ${{ matrix.version }} on ${{ matrix.os }}
    needs: plan
    if: needs.plan.outputs.code == 'true' && !contains(github.event.pull_request.labels.*.name, 'skip-{number}')
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    continue-on-error: ${{ matrix.experimental == true }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        version: ["3.12", "3.13"]
        exclude:
          - {os: macos-latest, version: "3.12"}
        include:
          - {os: ubuntu-latest, version: "3.14", experimental: true}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: setup
        uses: ./.github/actions/setup
        with:
          version: ${{ matrix.version }}
"""

STEPS = [
    """\
      - name: Restore cache {number}
        id: cache-{number}
        uses: actions/cache@v4
        with:
          path: ~/.cache/part-{number}
          key: ${{ runner.os }}-${{ matrix.version }}-${{ hashFiles('**/lock-{number}.txt') }}
""",
    """\
      - name: Build part {number}
        shell: bash
        run: |
          set -euo pipefail
          # The build needs a clean folder.
          rm -rf build/part-{number}
          mkdir -p build/part-{number}
          for target in library tools examples; do
            make -j4 "$target" OUT=build/part-{number}
          done
""",
    """\
      - name: Test part {number}
        if: runner.os == 'Linux' && steps.setup.outputs.cached != 'true'
        env:
          TOKEN: ${{ secrets.GITHUB_TOKEN }}
          FLAGS: ${{ matrix.experimental && '--pre' || '' }}
        run: scripts/test --part {number} $FLAGS
""",
    """\
      - name: Upload logs {number}
        if: ${{ failure() && !startsWith(github.ref, 'refs/tags/') }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ format('logs-{0}-{1}-{number}', matrix.os, matrix.version) }}
          path: build/logs
          retention-days: 7
""",
    """\
      - run: scripts/lint --part {number}
""",
]

RELEASE = """
  release:
    needs: [{needs}]
    if: github.event_name == 'push' && startsWith(github.ref, 'refs/tags/') || inputs.publish
    uses: ./.github/workflows/0.yml
    with:
      tag: ${{ github.ref_name }}
    secrets:
      token: ${{ secrets.REGISTRY_TOKEN }}
"""

CALLED = """\
on:
  workflow_call:
    inputs:
      tag: {type: string, required: true}
    secrets:
      token: {required: true}

jobs:
  publish:
    runs-on: ubuntu-latest
    environment: release
    steps:
      - uses: actions/checkout@v5
      - run: scripts/publish "$TAG"
        env:
          TAG: ${{ inputs.tag }}
          TOKEN: ${{ secrets.token }}
"""

ACTION = """\
name: Set up
description: Installs the tools
inputs:
  version: {description: The version of the language, required: true}
outputs:
  cached:
    description: Whether the tools were there already
    value: ${{ steps.install.outputs.cached }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: scripts/install ${{ inputs.version }}
"""


def numbered(text: str, number: int) -> str:
    return text.replace("{number}", str(number))


def workflow(number: int, jobs: int) -> str:
    """A workflow with so many jobs that test, of 3 to 12 steps each."""
    chance = random.Random(number)
    text = numbered(TRIGGERS, number)
    for job in range(jobs):
        steps = (numbered(chance.choice(STEPS), step) for step in range(chance.randint(1, 10)))
        text += numbered(JOB, job) + "".join(steps)
    return text + RELEASE.replace("{needs}", ", ".join(f"test-{job}" for job in range(jobs)))


def write_repository(root: Path, workflows: int) -> None:
    """Most of the workflows are small and a few are large. One is called by all others, and they share an action."""
    folder, action = root / ".github/workflows", root / ".github/actions/setup"
    for needed in [folder, action, root / ".git"]:
        needed.mkdir(parents=True)
    (action / "action.yml").write_text(ACTION)
    (folder / "0.yml").write_text(CALLED)
    sizes = [1, 1, 1, 1, 2, 2, 2, 3, 5, 12]
    for number in range(1, workflows):
        (folder / f"{number}.yml").write_text(workflow(number, sizes[number % len(sizes)]))
