name: import-check
on: [push, pull_request]

permissions:
  contents: read

jobs:
  import-check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          fail-on: write-path
          output: ${{ runner.temp }}/import-check.sarif
