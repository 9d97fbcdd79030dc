name: claimbench

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "PYTHON_VERSION"
      # List claimbench in one of these files, by the git URL or the wheel you installed it from.
      - name: Install the project
        run: |
          if [ -f requirements.txt ]; then pip install -r requirements.txt; fi
          if [ -f setup.py ] || grep -qsE '^\[(project|build-system)\]' pyproject.toml; then
            pip install -e .
          elif [ -d src ]; then
            echo "PYTHONPATH=$PWD/src" >> "$GITHUB_ENV"
          fi
      - run: claimbench gate model_suite.py --summary "$GITHUB_STEP_SUMMARY"
      - name: Check the goldens
        if: ${{ !cancelled() }}
        run: |
          if ls golden/*/outputs/*.json > /dev/null 2>&1; then
            claimbench golden model_suite.py
          else
            echo "No goldens are recorded, so none were checked."
          fi
