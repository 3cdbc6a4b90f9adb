# Shows your scores, and the first failure of each exercise, on the run's summary page.
# This is feedback, not your recorded grade, and an unfinished lab does not turn it red.
name: Feedback

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: feedback-${{ github.ref }}
  cancel-in-progress: true

jobs:
  feedback:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
          cache: pip
      - name: Grade the labs
        run: python start.py grade
