package child

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// adopt makes this process the parent of every orphaned descendant, even one that has left the
// server's process group, and returns the server's attributes.
func adopt() *syscall.SysProcAttr {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Where it is denied, the group still counts.
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// killAdopted kills this process's children, then the children that they leave, and so on.
func killAdopted() {
	for killed := true; killed; {
		killed = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err == nil && parentOf(entry.Name()) == os.Getpid() && syscall.Kill(pid, syscall.SIGKILL) == nil {
				_, _ = syscall.Wait4(pid, nil, 0, nil)
				killed = true
			}
		}
	}
}

func parentOf(pid string) int {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	// The state and the parent follow the name, which may itself hold brackets and spaces.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}
