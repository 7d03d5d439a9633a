package cli

import "runtime/debug"

// version is set by the linker: -X github.com/memsweep/memsweep/internal/cli.version=v1.2.3.
var version string

// Version returns the release or, in a plain build, what Go recorded of the commit.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "v0.0.0-devel"
}
