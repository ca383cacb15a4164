---
name: Test
"on":
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.15"}
      # The lab needs root, and its image is Debian's.
      - run: sudo apt-get update && sudo apt-get install --yes debian-archive-keyring
      - run: sudo make test PYTHON="$(command -v python3)"
