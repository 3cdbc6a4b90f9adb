# Grades the notebooks, folders and LMS downloads in submissions/, with the hidden cases.
# This job runs students' code. Give it no secret, no write permission and no cache.
name: Grade submissions

on:
  push:
    paths: ["submissions/**"]
  workflow_dispatch:
    inputs:
      path:
        description: The folder or zip file to grade
        default: submissions

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - name: Refuse to publish grades
        if: ${{ !github.event.repository.private }}
        run: |
          echo "::error::Anyone can read this repository's results. Grade in a private one."
          exit 1
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Allow the namespaces that confine submissions
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Set up
        run: python start.py setup
      - name: Grade
        env:
          SUBMISSIONS: ${{ inputs.path || 'submissions' }}
        # env -i keeps the runner's own variables from the grader and all that it starts.
        run: >-
          env -i PATH="$PATH" GITHUB_STEP_SUMMARY="$GITHUB_STEP_SUMMARY"
          python start.py grade "$SUBMISSIONS" --out results
      - uses: actions/upload-artifact@v7
        with:
          name: results
          path: results/
          if-no-files-found: error
          retention-days: 30
