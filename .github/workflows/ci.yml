name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  PYTHON_VERSION: "3.15"

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
      - &python
        uses: actions/setup-python@v7
        with:
          python-version: ${{ env.PYTHON_VERSION }}
          cache: pip
      - run: pip install -e ".[dev]"
      - run: .ci/lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - *python
      - if: runner.os == 'Linux'
        run: .ci/install-qt-libraries
      - run: pip install -e ".[test]"
      - run: pytest

  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A bundle needs a C library as new as its builder's, so Ubuntu's version is fixed.
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - *python
      - if: runner.os == 'Linux'
        run: .ci/install-qt-libraries --window
      - run: pip install ".[bundle]"
      - run: python .ci/bundle/build.py
      - name: Smoke test
        run: ${{ runner.os == 'Linux' && 'xvfb-run' || '' }} python .ci/bundle/smoke_test.py
      - uses: actions/upload-artifact@v7
        with:
          path: dist/gmmstudio-*
          archive: false # it is one already
          if-no-files-found: error
