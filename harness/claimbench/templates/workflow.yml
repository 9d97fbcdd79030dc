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
      - run: claimbench golden model_suite.py
        if: ${{ !cancelled() && hashFiles('golden/*/outputs/*') != '' }}
