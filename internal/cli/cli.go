// Package cli is the plumbing that the three commands share: streams, signals, exit codes, the
// version, and messages that are safe to print.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/printable"
)

// Exit is an exit code. A command that returns one as its error ends with it and prints nothing.
// Any other error is printed, and ends with [ExitTrouble].
type Exit int

// The exit codes other than 0.
const (
	// ExitFound says that everything was read and something was found.
	ExitFound Exit = 1
	// ExitTrouble says that the usage was wrong or something could not be read.
	ExitTrouble Exit = 2
)

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Process is all that a command is given by the operating system.
type Process struct {
	// Args does not hold the program's name.
	Args           []string
	Getenv         func(string) string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Grace is how long a command may take to return after SIGINT or SIGTERM has ended its context.
	// It may be changed while the root command is built.
	Grace time.Duration

	name string
	lock sync.Mutex
	mask func(string) string
}

// Main runs a program on the real process, and exits.
func Main(newRoot func(*Process) *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal kills at once.
	context.AfterFunc(ctx, stop)
	// This turns a closed pipe into a write error, which a command can clean up after.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	p := &Process{
		Args: os.Args[1:], Getenv: os.Getenv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Grace: 500 * time.Millisecond,
	}
	os.Exit(p.Run(ctx, newRoot(p)))
}

// Run executes root and returns the exit code.
func (p *Process) Run(ctx context.Context, root *cobra.Command) int {
	p.name = root.Name()
	root.Version = Version()
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(flagError)
	root.SetArgs(append([]string{}, p.Args...))
	root.SetIn(p.Stdin)
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)

	done := make(chan int, 1)
	go func() {
		command, err := root.ExecuteContextC(ctx)
		done <- p.conclude(ctx, command, err)
	}()
	select {
	case code := <-done:
		return code
	case <-ctx.Done():
	}
	// A read from a terminal or a pipe cannot be cancelled, so the wait has a limit.
	select {
	case code := <-done:
		return code
	case <-time.After(p.Grace):
		return p.conclude(ctx, root, ctx.Err())
	}
}

func (p *Process) conclude(ctx context.Context, command *cobra.Command, err error) int {
	var exit Exit
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return int(exit)
	case ctx.Err() != nil:
		fmt.Fprintf(p.Stderr, "%s: interrupted\n", p.name)
	case strings.HasPrefix(err.Error(), "unknown command "):
		p.Say(unknownCommand(command).Error())
	default:
		p.Say(err.Error())
	}
	return int(ExitTrouble)
}

// MaskWith makes [Process.Say] mask with the user's settings instead of the default ones.
func (p *Process) MaskWith(mask func(string) string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.mask = mask
}

// Say prints one line on stderr, after the program's name, masked and free of terminal escapes.
// It is safe for concurrent use.
func (p *Process) Say(message string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.mask == nil {
		inspector, err := inspect.New(detectors.Settings{}, inspect.Scope{Loose: true})
		if err != nil {
			fmt.Fprintf(p.Stderr, "%s: cannot mask a message: %v\n", p.name, err)
			return
		}
		p.mask = inspector.Mask
	}
	fmt.Fprintf(p.Stderr, "%s: %s\n", p.name, printable.String(p.mask(message)))
}

// Name returns the name of the program that is running.
func (p *Process) Name() string { return p.name }
