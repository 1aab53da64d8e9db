# Both ask git what is staged, so they take no file names.
- id: keyloupe
  name: Keyloupe
  description: Stops plaintext Secrets and broken encrypted files. Builds Keyloupe from this repository.
  entry: keyloupe check --staged
  language: node
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: keyloupe-system
  name: Keyloupe
  description: The same check, with the keyloupe on PATH.
  entry: keyloupe check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
