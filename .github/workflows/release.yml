name: Release

on:
  workflow_dispatch:
    inputs:
      version:
        description: The new version, such as v1.2.3
        required: true

permissions: {}

concurrency: release

jobs:
  release:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      VERSION: ${{ inputs.version }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false # a release takes nothing from what other runs have stored
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2"
          install-only: true
      - run: go test ./...

      - name: Build, commit the checksums and tag
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          .ci/release "$VERSION"

      - name: Upload a draft, and check it against the tag
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$VERSION" --draft --target "$GITHUB_SHA" --generate-notes dist/*.tar.gz dist/checksums.txt
          gh release download "$VERSION" --dir "$RUNNER_TEMP/uploaded"
          git show "$VERSION:internal/action/release.txt" | grep -v '^version ' |
            (cd "$RUNNER_TEMP/uploaded" && sha256sum --check --strict)

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git push origin "refs/tags/$VERSION"
          if [[ $VERSION == *-* ]]; then
            gh release edit "$VERSION" --draft=false --prerelease
          else
            gh release edit "$VERSION" --draft=false
          fi

  # This is a job of its own, so that "Re-run failed jobs" repeats only the move.
  major-tag:
    needs: release
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          token: ${{ secrets.RELEASE_TOKEN || github.token }}
      - run: .ci/major-tag "$VERSION"
        env:
          VERSION: ${{ inputs.version }}
