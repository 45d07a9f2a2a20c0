- id: chaperon-vet
  name: chaperon vet
  description: Checks that the repository is safe to open with an AI coding agent
  entry: chaperon vet .
  language: rust
  pass_filenames: false
  # A hook's command can name any script, so any change can matter.
  always_run: true
