- id: import-check
  name: check agents' files for credentials
  description: Checks every instruction, memory, skill and MCP file, and all that they include.
  entry: import-check
  language: golang
  # Any file can be the target of an include, so the search cannot start from the changed ones.
  pass_filenames: false
  always_run: true

- id: import-check-staged
  name: check staged files for credentials
  description: Checks the text files of the commit, whether agents read them or not.
  entry: import-check
  language: golang
  # A file's name must not pass for a flag.
  args: ["--"]
  types: [text]
  require_serial: true
