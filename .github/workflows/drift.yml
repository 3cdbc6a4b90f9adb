# Runs the course on the newest library releases, to see a break before students meet it.
name: Drift

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Allow the namespaces that confine submissions
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: pipx install uv
      - name: Pin the newest releases
        run: |
          uv pip compile --universal --python-version 3.15 --no-header --no-annotate pyproject.toml > requirements.txt
          echo "-e ." >> requirements.txt
          { echo '```diff'; git diff --unified=0 requirements.txt; echo '```'; } >> "$GITHUB_STEP_SUMMARY"
      - run: python start.py test
