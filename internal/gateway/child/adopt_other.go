//go:build !linux

package child

import "syscall"

// adopt returns the server's attributes. Only Linux lets a process adopt orphans, so here the
// process group is all that ties a descendant to the server.
func adopt() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killAdopted() {}
