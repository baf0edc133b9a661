//go:build unix && !linux

package localpg

import "syscall"

const (
	// Older versions of macOS have no C.UTF-8.
	locale       = "en_US.UTF-8"
	handedFolder = ""
	installHint  = "`brew install postgresql@17`"
)

// endWithParent has no means here. The next start stops the orphan instead.
func endWithParent(*syscall.SysProcAttr) {}
