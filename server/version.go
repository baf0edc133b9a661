package server

import "runtime/debug"

// version is set by `make dist`.
var version string

// Version returns the release, or else the module's version as `go install` recorded it.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && version == "" {
		return build.Main.Version
	}
	return version
}
