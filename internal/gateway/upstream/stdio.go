package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/memsweep/memsweep/internal/gateway/child"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// stdioConn is an [mcp.Connection] to a child process.
type stdioConn struct {
	process *child.Process
	lines   *wire.Lines
	timeout time.Duration
	drained chan struct{}
}

func dialStdio(config *Config) (*stdioConn, error) {
	process, err := child.Start(config.Command, config.Env)
	if err != nil {
		return nil, fmt.Errorf("could not be started: %w", err)
	}
	c := &stdioConn{process: process, lines: wire.NewLines(process.Stdout), timeout: config.Timeout, drained: make(chan struct{})}
	go func() {
		defer close(c.drained)
		readStderr(process.Stderr, config.Stderr)
	}()
	return c, nil
}

func (c *stdioConn) Read(context.Context) (jsonrpc.Message, error) {
	message, err := c.lines.Next()
	if errors.Is(err, io.EOF) {
		return nil, c.exited()
	}
	return message, err
}

// Write ignores cancellation, since half a line would spoil the stream for every other call.
// The file itself keeps concurrent writes whole.
func (c *stdioConn) Write(_ context.Context, message jsonrpc.Message) error {
	stuck := time.AfterFunc(c.timeout, func() { c.process.Stop() })
	_, err := c.process.Stdin.Write(wire.Encode(message))
	if !stuck.Stop() {
		return fmt.Errorf("did not read its input for %s", c.timeout)
	}
	if err != nil {
		return c.exited()
	}
	return nil
}

func (c *stdioConn) exited() error { return fmt.Errorf("exited with status %d", c.process.Stop()) }

func (c *stdioConn) Close() error {
	c.process.Stop()
	// The last words of a server explain its end, but a process that escaped could hold the pipe open.
	_ = c.process.Stderr.SetReadDeadline(time.Now().Add(time.Second))
	<-c.drained
	return errors.Join(c.process.Stdout.Close(), c.process.Stderr.Close())
}

func (c *stdioConn) SessionID() string { return "" }
