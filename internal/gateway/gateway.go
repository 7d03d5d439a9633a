// Package gateway stands between MCP clients and servers. It checks what clients send for secrets,
// and masks what servers send back.
//
// The SDK's server speaks the protocol to clients, but a middleware answers for it with the raw JSON
// of the upstream servers, so that nothing is rounded or reordered on the way.
package gateway

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/internal/evidence"
	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/policy"
	"github.com/memsweep/memsweep/redact"
)

// stragglerWait is how long the start waits for other servers once one is up.
const stragglerWait = 10 * time.Second

// Options configure a gateway.
type Options struct {
	Policy *policy.Policy
	// Command starts a server named "default", beside those of the policy. There must be at least one.
	Command []string
	// Evidence may be nil only while the context guard is off.
	Evidence *evidence.Store
	// Environment fills the policy's variables and, less the gateway's own credentials, goes to child processes.
	Environment []string
	// Callers are those who may use the HTTP side.
	Callers Callers
	// Agent names the agent of every session. If it is empty, a caller's name does.
	Agent   string
	Version string
	// Timeout ends a call that gets no answer or progress, and SessionTimeout an idle HTTP session.
	Timeout, SessionTimeout time.Duration
	// Say prints an error for the operator, and Note any other line. Both mask the secrets in it.
	Say, Note func(string)
}

// Gateway is safe for concurrent use.
type Gateway struct {
	options  Options
	guard    *guard.Guard
	redactor *redact.Redactor // Nil while the context guard is off.
	servers  []*upstream.Server
	// configured hides the credentials that the policy gives to servers, whatever their format.
	configured func(string) string
	stop       context.CancelFunc
	running    sync.WaitGroup

	mu       sync.Mutex
	lastID   upstream.SessionID
	sessions map[upstream.SessionID]*session
}

// Start connects to the servers. It fails if none comes up, and otherwise keeps trying the rest.
func Start(ctx context.Context, options Options) (*Gateway, error) {
	g := &Gateway{options: options, sessions: map[upstream.SessionID]*session{}}
	var err error
	if g.guard, err = guard.New(options.Policy.Secrets.Settings); err != nil {
		return nil, err
	}
	if settings := options.Policy.Data.Redact; settings != nil {
		if g.redactor, err = redact.New(settings.Config); err != nil {
			return nil, err
		}
	}
	if err := g.configureServers(); err != nil {
		return nil, err
	}
	// The servers outlast ctx, so that sessions can end in order.
	var serversCtx context.Context
	serversCtx, g.stop = context.WithCancel(context.WithoutCancel(ctx))
	for _, server := range g.servers {
		g.running.Go(func() { server.Run(serversCtx) })
	}
	if err := g.awaitServers(ctx); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

func (g *Gateway) awaitServers(ctx context.Context) error {
	up := make(chan bool, len(g.servers))
	for _, server := range g.servers {
		go func() { up <- server.AwaitStart() }()
	}
	var enough <-chan time.Time
	for range g.servers {
		select {
		case ok := <-up:
			if ok && enough == nil {
				enough = time.After(stragglerWait)
			}
		case <-enough:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if enough == nil {
		return errors.New("no server came up; correct the command or address named above")
	}
	return nil
}

// Close ends every child process and every session.
func (g *Gateway) Close() {
	g.stop()
	g.running.Wait() // The vaults are still needed to mask the servers' last words.
	var closing sync.WaitGroup
	for _, s := range g.liveSessions() {
		closing.Go(s.close) // Each waits for the disk.
	}
	closing.Wait()
}

func (g *Gateway) liveSessions() []*session {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.sessions))
}

// relayNotice passes on a notification that belongs to no call.
func (g *Gateway) relayNotice(server *upstream.Server, notice upstream.Notice) {
	for _, s := range g.liveSessions() {
		switch notice.Method {
		case upstream.ResourceUpdated:
			s.resourceUpdated(location{server, notice.Params.Get("uri").Text()})
		case upstream.Log:
			if s.id == notice.Session {
				s.logOutsideCall(server, notice)
			}
		default:
			s.listChanged(notice.Method)
		}
	}
}
