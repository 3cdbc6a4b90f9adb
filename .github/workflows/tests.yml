name: Tests

on:
  push:
    # Answers and collected notebooks are not changes to the course.
    paths-ignore: ["labs/**", "submissions/**"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, command: bash .ci/run }
          - { os: macos-latest, command: python start.py test }
          - { os: windows-latest, command: python start.py test }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
          cache: pip
      - uses: actions/setup-node@v6
        with:
          node-version: 26 # for the MCP Inspector
      - name: Allow the namespaces that confine submissions
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: ${{ matrix.command }}
