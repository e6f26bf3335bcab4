# .github/workflows/bend.yml, for a project with bendopt as a submodule in tools/bendopt.
name: bend
on: [push, pull_request]
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Install Bend and bendopt
        run: |
          sudo apt-get update
          sudo apt-get install -y clang-19 libclang-19-dev libcjson-dev
          make -C tools/bendopt -j"$(nproc)"
          sudo make -C tools/bendopt install
          curl -fsSL https://bend-lang.com/install.sh | sh
          echo "$HOME/.bend/bin" >>"$GITHUB_PATH"
      - name: Build
        run: |
          bend app.bend -o app.c
          bendopt app.c -o app --require=strip-masks
      - name: Check that the results are Bend's
        run: |
          bendopt verify app.c -- 6 3
      - name: Check that the code got no slower
        run: |
          bendopt diff baseline.json app.c --markdown --fail-on=masks,serial-sinks,allocs |
            tee -a "$GITHUB_STEP_SUMMARY"
