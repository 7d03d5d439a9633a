// Package upstream keeps a connection to one MCP server, and opens it anew after a crash or a hang.
// It inspects nothing: whatever it returns is raw, and must be masked before anyone sees it.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// The pause before another attempt doubles from firstDelay to maxDelay.
const (
	firstDelay = 25 * time.Millisecond
	maxDelay   = 5 * time.Second
)

// The notifications that are relayed.
const (
	Progress         = "notifications/progress"
	Log              = "notifications/message"
	ToolsChanged     = "notifications/tools/list_changed"
	PromptsChanged   = "notifications/prompts/list_changed"
	ResourcesChanged = "notifications/resources/list_changed"
	ResourceUpdated  = "notifications/resources/updated"
)

// SessionID tells the gateway's sessions apart. Zero is none.
type SessionID uint64

// Notice is a notification from a server.
type Notice struct {
	Method string
	Params *wire.Node
	// Session is the only one that may be shown a log.
	Session SessionID
}

// Config describes a server: either Command and its whole Env, or URL and Headers.
type Config struct {
	Name         string
	Command, Env []string
	URL          string
	Headers      map[string]string
	// Version is the gateway's own.
	Version string
	// Timeout is how long a call may go without an answer or progress.
	Timeout time.Duration
	// Stderr gets the lines that the server prints, Trouble the reason for each restart, and Notify
	// the notifications that belong to no call.
	Stderr  func(lines string)
	Trouble func(error)
	Notify  func(*Server, Notice)
}

// Server is safe for concurrent use.
type Server struct {
	config  Config
	started chan bool

	mu sync.Mutex
	// Without a link, either failure says why, or a restart is under way and ends by closing changed.
	link          *link
	failure       error
	changed       chan struct{}
	subscriptions map[string]*subscription
}

// New returns a server that fails every call until [Server.Run] has connected it.
func New(config Config) *Server {
	return &Server{
		config: config, started: make(chan bool, 1), changed: make(chan struct{}),
		failure: errors.New("is still starting"), subscriptions: map[string]*subscription{},
	}
}

// Name returns the server's name in the policy.
func (s *Server) Name() string { return s.config.Name }

// AwaitStart reports whether the first attempt to connect succeeded. It may be called once.
func (s *Server) AwaitStart() bool { return <-s.started }

// Run keeps the server connected until ctx ends. By its return, no process of the server is left.
func (s *Server) Run(ctx context.Context) {
	var reported string
	for delay := firstDelay; ; delay = min(2*delay, maxDelay) {
		l, err := connect(ctx, &s.config)
		if err == nil {
			began := time.Now()
			err, reported = s.use(l), ""
			if time.Since(began) > maxDelay {
				delay = firstDelay
			}
		} else {
			s.publish(nil, err)
		}
		if ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			s.config.Trouble(s.describe(err))
		}
		s.reportStart(false)
		if !sleep(ctx, delay) {
			s.publish(nil, errors.New("was stopped"))
			return
		}
	}
}

// use serves a link until it fails, and returns why it did.
func (s *Server) use(l *link) error {
	defer l.conn.Close()
	l.refreshTools()
	s.publish(l, nil)
	s.resubscribe(l)
	// A restarted server may offer other things.
	for _, method := range []string{ToolsChanged, PromptsChanged, ResourcesChanged} {
		s.config.Notify(s, Notice{Method: method})
	}
	s.reportStart(true)
	for {
		select {
		case <-l.ctx.Done():
			s.publish(nil, nil)
			return context.Cause(l.ctx)
		case notice := <-l.notices:
			if notice.Method == ToolsChanged {
				l.refreshTools()
			}
			s.config.Notify(s, notice)
		}
	}
}

func (s *Server) reportStart(up bool) {
	select {
	case s.started <- up:
	default:
	}
}

func (s *Server) publish(l *link, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.link, s.failure, s.changed = l, failure, make(chan struct{})
}

func (s *Server) current() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link
}

// ready waits out a restart, but fails at once while the server cannot be started.
func (s *Server) ready(ctx context.Context) (*link, error) {
	for {
		s.mu.Lock()
		l, failure, changed := s.link, s.failure, s.changed
		s.mu.Unlock()
		if failure != nil || l != nil && l.ctx.Err() == nil {
			return l, failure
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Hello returns what the server said of itself, or nil while it is down.
func (s *Server) Hello() *Hello {
	if l := s.current(); l != nil {
		return &l.hello
	}
	return nil
}

// describe puts the server's name before a failure.
func (s *Server) describe(err error) error {
	if isAnswer(err) {
		return fmt.Errorf("server %s answered: %w", s.config.Name, err)
	}
	return fmt.Errorf("server %s %w", s.config.Name, err)
}

func sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-time.After(delay):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
