name: memsweep import-check
description: Check AI agents' instruction, memory, skill and MCP files for credentials.
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: Files and folders to check, one a line. By default the agents' files are found.
    default: ""
  exclude:
    description: Globs for paths to leave out, one a line.
    default: ""
  fail-on:
    description: The weakest finding that fails the step (write-path, loose, pii or never).
    default: write-path
  pii:
    description: Look for personal data too (true or false).
    default: "false"
  config:
    description: The configuration file. By default .memsweep.yaml, if there is one.
    default: ""
  output:
    description: Reports to write, one a line. The extension (.sarif, .json, .csv, .md) picks the format.
    default: ""

runs:
  using: composite
  steps:
    # Installing Go would change the version that the job's later steps get.
    - name: Look for Go
      id: go
      shell: bash
      run: command -v go >/dev/null || echo "missing=true" >>"$GITHUB_OUTPUT"

    - name: Install Go
      if: steps.go.outputs.missing
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - name: Build import-check
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: |
        unset GOOS GOARCH GOFLAGS
        go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/memsweep/import-check" ./cmd/import-check

    # Inputs reach the script as variables, and the command as single arguments: none is ever code.
    - name: Run import-check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_PII: ${{ inputs.pii }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_OUTPUT: ${{ inputs.output }}
      run: |
        arguments=(--format=github)
        add_lines() {
          while read -r line; do
            line=${line%$'\r'}
            if [[ -n $line ]]; then arguments+=("$1$line"); fi
          done <<<"$2"
        }
        add_lines --fail-on= "$INPUT_FAIL_ON"
        add_lines --pii= "$INPUT_PII"
        add_lines --config= "$INPUT_CONFIG"
        add_lines --exclude= "$INPUT_EXCLUDE"
        add_lines --output= "$INPUT_OUTPUT"
        arguments+=(--)
        add_lines "" "$INPUT_PATHS"
        "$RUNNER_TEMP/memsweep/import-check" "${arguments[@]}"
