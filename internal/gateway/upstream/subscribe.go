package upstream

import (
	"context"
	"errors"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// subscription is the interest that any number of sessions have in one resource.
type subscription struct {
	count int
	// stop ends the listen request, under the newest revision.
	stop context.CancelFunc
}

// Subscribe asks for notices about a resource, also from the server's later lives. Each call that
// succeeds needs one of [Server.Unsubscribe].
func (s *Server) Subscribe(ctx context.Context, uri string) error {
	return s.withLink(ctx, func(l *link) error {
		if resources := l.hello.Capabilities.Resources; resources == nil || !resources.Subscribe {
			return errors.New("offers no subscriptions")
		}
		if !l.modern {
			if _, err := l.complete(ctx, about("resources/subscribe", uri)); err != nil {
				return err
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.subscriptions[uri] == nil {
			s.subscriptions[uri] = &subscription{stop: l.listenTo(uri)}
		}
		s.subscriptions[uri].count++
		return nil
	})
}

// Unsubscribe gives up one interest in a resource.
func (s *Server) Unsubscribe(uri string) {
	s.mu.Lock()
	sub, l := s.subscriptions[uri], s.link
	sub.count--
	last := sub.count == 0
	if last {
		sub.stop()
		delete(s.subscriptions, uri)
	}
	s.mu.Unlock()
	if last && l != nil && !l.modern {
		ctx, cancel := context.WithTimeout(l.ctx, probeTimeout)
		defer cancel()
		_, _ = l.complete(ctx, about("resources/unsubscribe", uri)) // A notice that nobody wants is dropped.
	}
}

func (s *Server) resubscribe(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for uri, sub := range s.subscriptions {
		sub.stop()
		sub.stop = l.listenTo(uri)
		if !l.modern {
			go func() { _, _ = l.complete(l.ctx, about("resources/subscribe", uri)) }()
		}
	}
}

func (l *link) listenTo(uri string) context.CancelFunc {
	ctx, stop := context.WithCancel(l.ctx)
	if l.modern {
		go l.listen(ctx, wire.Object().Set("resourceSubscriptions", wire.Array(wire.String(uri))))
	}
	return stop
}

func about(method, uri string) Request {
	return Request{Method: method, Params: wire.Object().Set("uri", wire.String(uri))}
}
