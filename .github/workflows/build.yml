name: Test and build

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

jobs:
  build:
    name: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian 12 has the browsers that the tests use, and an older C library than the runner's.
          - { system: Linux, runner: ubuntu-latest, container: "python:3.11-bookworm" }
          - { system: Windows, runner: windows-latest }
          - { system: macOS, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      UV_NO_SYNC: "1" # keep the versions in .ci/constraints.txt
      OMP_NUM_THREADS: "1" # every core has a worker already
      OPENBLAS_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: |
          python -m pip install uv
          python -m venv .venv
          uv pip install --python .venv --constraints .ci/constraints.txt --editable . --group dev --group packaging
      - name: Lint and test
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: uv run pytest -n auto
      - name: Build the application
        run: uv run python packaging/build.py
      - name: Work the application under Xvfb
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install -y --no-install-recommends xvfb xauth xdotool shared-mime-info desktop-file-utils
          xvfb-run -a uv run pytest packaging
      - name: Work the application
        if: runner.os != 'Linux'
        run: uv run pytest packaging
      - uses: actions/upload-artifact@v5
        with:
          name: BayesDec-${{ matrix.system }}
          path: dist/BayesDec-*
          if-no-files-found: error
