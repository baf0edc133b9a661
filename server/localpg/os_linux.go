package localpg

import "syscall"

const (
	// Under plain C, ILIKE would not fold É to é.
	locale = "C.UTF-8"
	// handedFolder is how a child names the folder that it got as its first extra file.
	handedFolder = "/proc/self/fd/3"
	installHint  = "`apt install postgresql` or `dnf install postgresql-server postgresql-contrib`"
)

func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = fastShutdown }
