package gateway

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/evidence"
	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
	"github.com/memsweep/memsweep/redact"
)

var errEvidence = errors.New("the gateway cannot write its evidence, so the call fails; its log has the cause")

// session is all that the gateway knows of one client. Nothing in it is shared with another.
type session struct {
	*Gateway
	id    upstream.SessionID
	agent string
	vault *redact.Vault // Nil if the context guard does not cover the agent.
	front *mcp.Server
	// offers is what the client is told that the servers can do.
	offers *mcp.ServerCapabilities

	inFlight  atomic.Int32
	wantsLogs atomic.Bool
	uris      uriTable
	parcels   parcels

	state  sync.Mutex
	closed bool
	bundle *evidence.Bundle
	// unread holds, by method, a list of which the client has yet to fetch further pages.
	unread        map[string][]*wire.Node
	subscriptions map[string]*subscription
}

// newSession opens a session. On HTTP, the id is the one that the client will be given.
func (g *Gateway) newSession(caller, id string) *session {
	s := &session{
		Gateway: g, agent: cmp.Or(g.options.Agent, caller), offers: g.capabilities(),
		unread: map[string][]*wire.Node{}, subscriptions: map[string]*subscription{},
	}
	if g.redactor != nil && g.options.Policy.Data.Redact.Covers(s.agent) {
		s.vault = g.redactor.NewVault(g.options.Evidence)
	}
	s.front = s.newFront(id)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastID++
	s.id, g.sessions[g.lastID] = g.lastID, s
	return s
}

// close drops the vault and ends the job. It may be called more than once.
func (s *session) close() {
	s.mu.Lock()
	delete(s.sessions, s.id)
	s.mu.Unlock()
	for connection := range s.front.Sessions() {
		go connection.Close() // It waits for calls in flight.
	}
	s.state.Lock()
	defer s.state.Unlock()
	for uri, sub := range s.subscriptions {
		delete(s.subscriptions, uri)
		go sub.server.Unsubscribe(sub.uri)
	}
	if s.bundle != nil && !s.closed {
		if err := s.bundle.Close(); err != nil {
			s.options.Say(err.Error())
		}
	}
	s.closed = true
}

// record writes evidence. The job starts with the first call of record, even one without events.
func (s *session) record(events ...evidence.Event) error {
	if s.options.Evidence == nil {
		return nil
	}
	bundle, err := s.job()
	if err == nil && len(events) > 0 {
		err = bundle.Append(events...)
	}
	if err != nil {
		s.options.Say(err.Error())
		return errEvidence
	}
	return nil
}

func (s *session) job() (bundle *evidence.Bundle, err error) {
	s.state.Lock()
	defer s.state.Unlock()
	if s.closed {
		return nil, errors.New("a call outlasted its session, and was failed")
	}
	if s.bundle == nil {
		s.bundle, err = s.options.Evidence.Start(evidence.JobStart{Agent: s.guard.Mask(s.agent), Policy: s.options.Policy.Digest})
	}
	return s.bundle, err
}
