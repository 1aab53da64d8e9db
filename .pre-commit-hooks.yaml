# It asks git what is staged, so it takes no file names.
- id: keyloupe
  name: Keyloupe
  description: Stops plaintext Secrets and broken encrypted files. Needs keyloupe on PATH.
  entry: keyloupe check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
