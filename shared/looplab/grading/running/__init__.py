"""Run submitted notebooks, each in a confined process of its own, and judge their answers.

Three kinds of process take part:

- the grader (`pool`, `supervisor`, `launch`) runs no student code, and holds the verdicts;
- the nursery (`nursery`, `libraries`, `warm_up`) pays for the imports once, and forks for each
  submission;
- a worker (`worker`, `notebook/`) runs one submission, under a `keeper` that clears up after it.
"""
