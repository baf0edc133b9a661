package connectortest

import (
	"cmp"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// account says as whom Gitea runs, and gives that user the paths. Gitea refuses root, so root runs it as nobody.
func account(paths ...string) (string, *syscall.SysProcAttr, error) {
	attributes := &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		return cmp.Or(os.Getenv("USER"), "git"), attributes, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return "", nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	for _, path := range paths {
		if err := os.Chown(path, uid, gid); err != nil {
			return "", nil, err
		}
	}
	return nobody.Username, attributes, nil
}
