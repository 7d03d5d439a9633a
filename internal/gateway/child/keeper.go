package child

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

const (
	lifelineDescriptor = 3
	// grace is how long a server gets after its stdin closes, and again after SIGTERM.
	grace = 700 * time.Millisecond
)

// Keep runs the command on this process's streams until it exits, the gateway is gone or ctx ends.
// It then kills whatever the command started, and returns its exit status as a shell would.
func Keep(ctx context.Context, command []string) (int, error) {
	syscall.CloseOnExec(lifelineDescriptor)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineDescriptor, "lifeline"))
		stop()
	}()

	// The parent-death signal is tied to the thread that starts the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	server := exec.Command(command[0], command[1:]...)
	server.Stdin, server.Stdout, server.Stderr = os.Stdin, os.Stdout, os.Stderr
	server.SysProcAttr = adopt()
	if err := server.Start(); err != nil {
		return 0, err
	}
	// With these copies open, the gateway would not see the server close its ends.
	closeAll(os.Stdin, os.Stdout)

	group := -server.Process.Pid
	exited := make(chan syscall.WaitStatus, 1)
	go func() { exited <- reapUntil(server.Process.Pid) }()
	escalate := []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGKILL}
	var overdue <-chan time.Time
	for stopped := ctx.Done(); len(escalate) > 0; {
		select {
		case status := <-exited:
			_ = syscall.Kill(group, syscall.SIGKILL)
			killAdopted()
			if status.Signaled() {
				return 128 + int(status.Signal()), nil
			}
			return status.ExitStatus(), nil
		case <-stopped:
			stopped = nil
		case <-overdue:
			_ = syscall.Kill(group, escalate[0])
			escalate = escalate[1:]
		}
		overdue = time.After(grace)
	}
	killAdopted()
	return 128 + int(syscall.SIGKILL), nil
}

// reapUntil also collects the orphans that end before the server does.
func reapUntil(server int) (status syscall.WaitStatus) {
	for {
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == server || err != nil && err != syscall.EINTR {
			return status
		}
	}
}
