// Package child runs a server so that nothing it starts can outlive the gateway.
//
// A killed process cleans up nothing, so each server runs under a keeper: a second copy of this
// program that holds one end of a pipe. However the gateway ends, the pipe closes, and the keeper
// ends the server and its descendants.
package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// KeeperCommand is the subcommand under which the program must call [Keep].
const KeeperCommand = "keep-server"

// Process is a running server.
type Process struct {
	Stdin, Stdout, Stderr *os.File

	lifeline *os.File
	ended    chan struct{}
	status   int
}

// Start runs the command with exactly the given environment.
func Start(command, env []string) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find this program's own file: %w", err)
	}
	var readers, writers [4]*os.File
	for i := range readers {
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			closeAll(append(readers[:], writers[:]...)...)
			return nil, err
		}
	}
	p := &Process{Stdin: writers[0], Stdout: readers[1], Stderr: readers[2], lifeline: writers[3], ended: make(chan struct{})}
	keeper := exec.Command(self, append([]string{KeeperCommand}, command...)...)
	keeper.Env = env
	keeper.Stdin, keeper.Stdout, keeper.Stderr, keeper.ExtraFiles = readers[0], writers[1], writers[2], readers[3:]
	// In a group of its own, the keeper survives a signal to the gateway's group.
	keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err = keeper.Start()
	closeAll(readers[0], writers[1], writers[2], readers[3])
	if err != nil {
		closeAll(p.Stdin, p.Stdout, p.Stderr, p.lifeline)
		return nil, err
	}
	go func() {
		if exit, ok := errors.AsType[*exec.ExitError](keeper.Wait()); ok {
			p.status = exit.ExitCode()
		}
		close(p.ended)
	}()
	return p, nil
}

// Stop ends the server and its descendants, and returns its exit status. The caller closes Stdout
// and Stderr once it has read them.
func (p *Process) Stop() int {
	closeAll(p.Stdin, p.lifeline)
	<-p.ended
	return p.status
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
