on: pull_request
jobs:
  faults:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # In another repository, this is OWNER/mishap@REF.
      - uses: ./
        with:
          flags: --scenario llm-api-degraded --offline --strict
          run: pytest tests/
