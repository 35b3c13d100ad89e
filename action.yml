name: mishap
description: Run a command under network faults, and fail if it does not cope.
inputs:
  run:
    description: The command, as a line of shell.
    required: true
  verb:
    description: run or explore.
    default: run
  flags:
    description: "mishap's flags, quoted as in a shell: --scenario flaky-api --url 'api.example.com/*'"
    default: ""
  binary:
    description: A mishap to use. By default one is built in a Debian container, and cached.
    default: ""
runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      id: source
      shell: bash
      run: echo "hash=$(cd "$GITHUB_ACTION_PATH" && find CMake* Dockerfile cmake scenarios scripts src web -type f | sort | xargs cat | sha256sum | cut -c-32)" >> "$GITHUB_OUTPUT"
    - if: inputs.binary == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/mishap
        key: mishap-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_VERB: ${{ inputs.verb }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_BINARY: ${{ inputs.binary }}
