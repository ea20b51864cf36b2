# .ci/release runs this as a snapshot, because the archives must exist before their tag does.
version: 2
project_name: perfprune

snapshot:
  version_template: '{{ envOrDefault "PERFPRUNE_VERSION" "0.0.0-snapshot" }}'

builds:
  - main: ./cmd/perfprune
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    # The go command would record the commit before the tag, and call it a pseudo-version.
    flags: [-trimpath, -buildvcs=false]
    ldflags: -s -w -X github.com/perfprune/perfprune/internal/cli.releaseVersion=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

# internal/action/install.sh picks an archive by the end of its name.
archives:
  - formats: [tar.gz]
    name_template: perfprune_{{ .Version }}_{{ .Os }}_{{ .Arch }}

checksum:
  name_template: checksums.txt
