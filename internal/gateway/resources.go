package gateway

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const maxSubscriptions = 1024

// subscription counts a session's requests for notices about one resource.
type subscription struct {
	location
	count int
}

// locate checks a URI from the client, and finds the server and the real URI that it stands for.
func (s *session) locate(ctx context.Context, shown, channel string) (*scope, string, error) {
	found, ok := s.uris.find(shown)
	if !ok {
		found, ok = s.soleResourceServer(shown)
	}
	if !ok {
		// The client may know the URI from an earlier session. Servers that fail to list it do not have it.
		for _, method := range []string{"resources/list", "resources/templates/list"} {
			list, _ := upstream.ListOf(method)
			_, _ = s.list(ctx, list)
		}
		if found, ok = s.uris.find(shown); !ok {
			return nil, "", invalidParams("no server lists this resource, or a template for it")
		}
	}
	sc := s.scopeOf(found.server, channel)
	return sc, found.uri, sc.checkUnlessExempt("uri", wire.String(shown))
}

func (s *session) soleResourceServer(uri string) (found location, ok bool) {
	for _, server := range s.servers {
		if hello := server.Hello(); len(s.servers) == 1 || hello == nil || hello.Capabilities.Resources != nil {
			if ok {
				return location{}, false
			}
			found, ok = location{server, uri}, true
		}
	}
	return found, ok
}

func (s *session) readResource(ctx context.Context, client *clientRequest, params *mcp.ReadResourceParams) (*wire.Node, error) {
	sc, uri, err := s.locate(ctx, params.URI, client.method)
	if err != nil {
		return nil, err
	}
	return sc.relay(ctx, client, wire.Object().Set("uri", wire.String(uri)))
}

func (s *session) subscribe(ctx context.Context, request *mcp.SubscribeRequest) error {
	shown := request.Params.URI
	sc, uri, err := s.locate(ctx, shown, "resources/subscribe")
	if err != nil {
		return protocolError(err)
	}
	if err := sc.server.Subscribe(ctx, uri); err != nil {
		return sc.failure(err)
	}
	s.state.Lock()
	defer s.state.Unlock()
	sub := s.subscriptions[shown]
	if sub == nil && !s.closed && len(s.subscriptions) < maxSubscriptions {
		s.subscriptions[shown] = &subscription{location{sc.server, uri}, 1}
		return nil
	}
	go sc.server.Unsubscribe(uri)
	if sub == nil {
		return invalidParams("the session has too many subscriptions; end some")
	}
	// Each listen request ends its own subscription, but one unsubscribe ends all of an older client's.
	if request.ProtocolVersion() >= wire.Stateless {
		sub.count++
	}
	return nil
}

func (s *session) unsubscribe(_ context.Context, request *mcp.UnsubscribeRequest) error {
	s.state.Lock()
	defer s.state.Unlock()
	if sub := s.subscriptions[request.Params.URI]; sub != nil {
		if sub.count--; sub.count == 0 {
			delete(s.subscriptions, request.Params.URI)
			go sub.server.Unsubscribe(sub.uri)
		}
	}
	return nil
}

// resourceUpdated names the resource as the client did, so there is nothing to mask.
func (s *session) resourceUpdated(updated location) {
	var shown []string
	s.state.Lock()
	for uri, sub := range s.subscriptions {
		if sub.location == updated {
			shown = append(shown, uri)
		}
	}
	s.state.Unlock()
	for _, uri := range shown {
		_ = s.front.ResourceUpdated(context.Background(), &mcp.ResourceUpdatedNotificationParams{URI: uri})
	}
}
