name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # The weekly run drops our pins and takes the newest Python, to find what will break next.
      CONSTRAINTS: ${{ github.event_name == 'schedule' && '/dev/null' || 'constraints.txt' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ github.event_name == 'schedule' && '3.13' || '3.11' }}
          cache: pip
      - run: bash .ci/run
