//go:build !linux

package connectortest

import (
	"os"
	"syscall"
)

// account runs Gitea as the user who runs the tests.
func account(...string) (string, *syscall.SysProcAttr, error) { return os.Getenv("USER"), nil, nil }
