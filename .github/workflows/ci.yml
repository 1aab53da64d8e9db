name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: node:20-bookworm
      # Tests wait for killed processes to go, so something must reap them.
      options: --init
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # In a container the checkout belongs to another user, and git would refuse it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Test, lint and package
        run: bash .ci/run
        env:
          # Flux's public test files are not part of this repository.
          KEYLOUPE_PUBLIC_VECTORS: ''
      - run: npm pack --pack-destination build
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: |
            build/*.vsix
            build/*.tgz
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: screenshots
          path: build/screenshots
