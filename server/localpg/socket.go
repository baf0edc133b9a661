package localpg

import (
	"errors"
	"os"
	"regexp"
)

// A socket's path has at most 103 bytes on macOS, of which its own name takes 14,
// and PostgreSQL reads commas and quotes in it as the syntax of a list.
var fitsSocket = regexp.MustCompile(`^[\w./ @+-]{1,88}$`)

// makeSocket makes a private folder for the socket: run itself where its path will do,
// and otherwise a short one under /tmp that run links to.
func (f folder) makeSocket(as account) error {
	if err := f.removeSocket(); err != nil {
		return err
	}
	run := f.path("run")
	if fitsSocket.MatchString(run) {
		return as.mkdir(run)
	}
	short, err := os.MkdirTemp("/tmp", "docket-")
	if err != nil {
		return err
	}
	return errors.Join(as.give(short), os.Symlink(short, run))
}

// socket returns the folder that clients connect to.
func (f folder) socket() string {
	if short, err := os.Readlink(f.path("run")); err == nil {
		return short
	}
	return f.path("run")
}

func (f folder) removeSocket() error {
	if short, err := os.Readlink(f.path("run")); err == nil {
		_ = os.Remove(short) // Gone after a reboot, and not worth failing for where a crash left files in it.
	}
	return os.RemoveAll(f.path("run"))
}
