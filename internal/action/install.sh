#!/bin/sh
# Gets the program for action.yml, and sets the step's output "binary" to its path. It takes the
# first of: INPUT_BINARY; the archive whose SHA-256 is in release.txt; a build of this source.
set -eu

releases=${INPUT_MIRROR:-https://github.com/perfprune/perfprune/releases/download}
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

# inert keeps a message on one line, where it can act neither as a command nor as Markdown.
inert() { printf '%s' "$*" | tr '\r\n`' "  '" | sed 's/##\[/## [/g'; }

annotate() { printf '::%s title=perfprune::%s\n' "$1" "$(inert "$2" | sed 's/%/%25/g')"; }

# fail STATUS MESSAGE
fail() {
	annotate error "$2"
	printf '> [!CAUTION]\n> perfprune could not be installed: \140%s\140\n' "$(inert "$2")" >>"$GITHUB_STEP_SUMMARY"
	exit "$1"
}

has() { command -v "$1" >/dev/null 2>&1; }

# use ends the script with a program, once it has seen it run.
use() {
	"$1" version || fail 3 "$1 does not run on $(uname -sm); check that it was built for this system, and that its folder is not mounted noexec"
	printf 'binary=%s\n' "$1" >>"$GITHUB_OUTPUT"
	exit 0
}

# use_given prefers PATH for a bare name: a pull request can put a file of that name in the checkout.
use_given() {
	case $1 in */*) ;; *) ! has "$1" || use "$(command -v "$1")" ;; esac
	if [ -f "$1" ]; then
		[ -x "$1" ] || fail 2 "binary $1 is not executable; run chmod +x on it in an earlier step"
		case $1 in /*) use "$1" ;; *) use "$PWD/$1" ;; esac
	fi
	fail 2 "binary $1 is neither a file nor a command on PATH; check the path, or leave the input out"
}

platform() {
	case $(uname -m) in
	x86_64 | amd64) arch=amd64 ;;
	aarch64 | arm64) arch=arm64 ;;
	*) arch=$(uname -m) ;;
	esac
	echo "$(uname -s | tr '[:upper:]' '[:lower:]')_$arch"
}

# read_release sets version, and the archive and its checksum if there is one for this system.
read_release() {
	version='' archive='' checksum=''
	suffix=_$(platform).tar.gz
	while read -r first second; do
		case $first:$second in
		version:*) version=$second ;;
		*:perfprune_*"$suffix") checksum=$first archive=$second ;;
		esac
	done <<-END
		$(tr -d '\r' <"$here/release.txt")
	END
}

sha256() {
	if has sha256sum; then sha256sum; elif has shasum; then shasum -a 256; else openssl dgst -sha256 -r; fi <"$1" | cut -d ' ' -f 1
}

# download URL FILE
download() {
	if has curl; then
		curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 300 --output "$2" --url "$1"
	elif wget --version >/dev/null 2>&1; then
		wget --quiet --tries=3 --timeout=20 --output-document="$2" -- "$1"
	else
		wget -q -O "$2" -- "$1" # BusyBox's, of which some builds crash on a timeout
	fi
}

# use_release returns only if it cannot get the archive, and then sets trouble to the reason.
use_release() {
	trouble='this ref of the action is not a release (use a release tag)'
	[ -n "$version" ] || return 0
	trouble="$version has no binary for $(platform)"
	[ -n "$archive" ] || return 0
	trouble="the download of $version needs curl or wget, tar, gzip, and sha256sum, shasum or openssl (install them)"
	{ has curl || has wget; } && has tar && has gzip && { has sha256sum || has shasum || has openssl; } || return 0
	# The address is not shown: that of a mirror may hold a password.
	trouble="$archive could not be downloaded (check the network and the CA certificates, or set the input mirror)"
	kept=$RUNNER_TEMP/$archive # for the job's later uses of the action
	[ -f "$kept" ] || { download "${releases%/}/$version/$archive" "$work/download" && mv "$work/download" "$kept"; } || return 0
	found=$(sha256 "$kept")
	if [ "$found" != "$checksum" ]; then
		rm -f "$kept"
		fail 3 "$archive has the SHA-256 $found, and the release has $checksum. It was not run; check the mirror and any proxy"
	fi
	tar -xzof "$kept" -C "$work" perfprune || fail 3 "$archive could not be unpacked in $work; check the disk"
	use "$work/perfprune"
}

# as_number turns the first Go version in its input, such as 1.26.3, into a number such as 26004.
# A prerelease such as 1.26rc1 has no patch number, and comes before 1.26.0.
as_number() {
	sed -n 's/^go \(version \)\{0,1\}\(devel \)\{0,1\}\(go\)\{0,1\}1\.\([0-9][0-9]*\)\.\{0,1\}\([0-9]*\).*/\4 \5/p' | {
		read -r minor patch || :
		echo $((${minor:-0} * 1000 + ${patch:--1} + 1))
	}
}

# find_go prints the first go that is as new as go.mod asks: on PATH, in Go's usual folder, or in
# the runner's tool cache. Failing that it prints the newest from 1.21 on, since those can
# download the toolchain that go.mod asks for.
find_go() {
	needed=$(as_number <"$here/../../go.mod")
	newest='' newest_version=20999
	for go in "$(command -v go)" "${GOROOT:-/usr/local/go}/bin/go" "${RUNNER_TOOL_CACHE:-/opt/hostedtoolcache}"/go/*/*/bin/go; do
		go_version=$(GOROOT='' GOTOOLCHAIN=local "$go" version 2>/dev/null | as_number)
		if [ "$go_version" -gt "$newest_version" ]; then newest=$go newest_version=$go_version; fi
		[ "$go_version" -lt "$needed" ] || break
	done
	echo "$newest"
}

use_source() {
	go=$(find_go)
	[ -n "$go" ] || fail 3 "$trouble, and there is no Go 1.21 or later to build it with. Add a step with 'uses: actions/setup-go@v6' and 'go-version: stable' before this one, or give the path of a perfprune program in the input binary"
	[ -z "$version" ] || annotate warning "$trouble, so perfprune is built from source"
	echo "Building perfprune from source."
	(
		# The job's Go settings are for its own code, but its proxy and caches serve here too.
		unset GOOS GOARCH GOROOT GOEXPERIMENT
		cd "$here/../.."
		CGO_ENABLED=0 GOFLAGS=-mod=readonly GOWORK=off GOTOOLCHAIN=auto "$go" build -trimpath -buildvcs=false \
			-ldflags "-X github.com/perfprune/perfprune/internal/cli.releaseVersion=$version" -o "$work/perfprune" ./cmd/perfprune
	) || fail 3 "the build from source failed, as the log shows. It needs Go 1.21 or later and a Go module proxy; without them, give a perfprune program in the input binary"
	use "$work/perfprune"
}

[ -z "${INPUT_BINARY:-}" ] || use_given "$INPUT_BINARY"
work=$(mktemp -d "$RUNNER_TEMP/perfprune-XXXXXX") || fail 3 "no folder could be made in $RUNNER_TEMP; check the disk"
read_release
use_release
use_source
