package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// maxInFlight bounds the requests of one session that wait for a server.
const maxInFlight = 1024

// rawResult is a result that the SDK sends as it is.
type rawResult struct {
	mcp.ResultBase
	json []byte
}

func (r *rawResult) MarshalJSON() ([]byte, error) { return r.json, nil }

// newFront makes the SDK's server for this session alone, so that no notification can reach another.
func (s *session) newFront(id string) *mcp.Server {
	front := mcp.NewServer(&mcp.Implementation{Name: "mcp-guard", Version: s.options.Version}, &mcp.ServerOptions{
		Capabilities:       s.offers,
		GetSessionID:       func() string { return id },
		SubscribeHandler:   s.subscribe,
		UnsubscribeHandler: s.unsubscribe,
		SetCacheable:       func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	front.AddReceivingMiddleware(s.intercept)
	return front
}

// capabilities offers what any server does. A server that is down might offer anything.
//
//nolint:staticcheck // Logging is deprecated, but servers still log.
func (g *Gateway) capabilities() *mcp.ServerCapabilities {
	all := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}
	for _, server := range g.servers {
		hello := server.Hello()
		if hello == nil || hello.Capabilities.Prompts != nil {
			all.Prompts = &mcp.PromptCapabilities{ListChanged: true}
		}
		if hello == nil || hello.Capabilities.Resources != nil {
			subscribe := hello == nil || hello.Capabilities.Resources.Subscribe || all.Resources != nil && all.Resources.Subscribe
			all.Resources = &mcp.ResourceCapabilities{ListChanged: true, Subscribe: subscribe}
		}
		if hello == nil || hello.Capabilities.Completions != nil {
			all.Completions = &mcp.CompletionCapabilities{}
		}
		if hello == nil || hello.Capabilities.Logging != nil {
			all.Logging = &mcp.LoggingCapabilities{}
		}
	}
	return all
}

// intercept answers the requests that servers have a say in, and leaves the rest to the SDK.
func (s *session) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (_ mcp.Result, err error) {
		defer func() {
			// One message must not end every session. The panic's value could hold that message.
			if recover() != nil {
				err = errors.New("the gateway failed to inspect this call; please report it as a bug")
			}
		}()
		relay := s.relayFor(method, request)
		if relay == nil {
			return s.answerLocally(ctx, method, request, next)
		}
		defer s.inFlight.Add(-1)
		if s.inFlight.Add(1) > maxInFlight {
			return nil, fmt.Errorf("the session has %d requests in flight; wait for some to end", maxInFlight)
		}
		client := newClientRequest(method, request)
		result, err := relay(ctx, client)
		if err != nil {
			return nil, protocolError(err)
		}
		return &rawResult{json: s.parcels.wrap(ctx, s.finish(client, result))}, nil
	}
}

type relay func(context.Context, *clientRequest) (*wire.Node, error)

func (s *session) relayFor(method string, request mcp.Request) relay {
	switch params := request.GetParams().(type) {
	case *mcp.CallToolParamsRaw:
		return func(ctx context.Context, c *clientRequest) (*wire.Node, error) { return s.callTool(ctx, c, params) }
	case *mcp.GetPromptParams:
		return func(ctx context.Context, c *clientRequest) (*wire.Node, error) { return s.getPrompt(ctx, c, params) }
	case *mcp.ReadResourceParams:
		return func(ctx context.Context, c *clientRequest) (*wire.Node, error) { return s.readResource(ctx, c, params) }
	case *mcp.CompleteParams:
		return func(ctx context.Context, c *clientRequest) (*wire.Node, error) { return s.complete(ctx, c, params) }
	}
	if list, ok := upstream.ListOf(method); ok {
		return func(ctx context.Context, _ *clientRequest) (*wire.Node, error) {
			return s.listPage(ctx, list, cursorOf(request))
		}
	}
	return nil
}

func (s *session) answerLocally(ctx context.Context, method string, request mcp.Request, next mcp.MethodHandler) (mcp.Result, error) {
	result, err := next(ctx, method, request)
	if err != nil {
		return nil, err
	}
	switch result := result.(type) {
	case *mcp.InitializeResult:
		result.Instructions, err = s.instructions()
	case *mcp.DiscoverResult:
		result.Instructions, err = s.instructions()
	}
	if method == "logging/setLevel" {
		s.wantsLogs.Store(true)
		for _, server := range s.servers {
			server.EnableLogs(ctx, s.id)
		}
	}
	return result, err
}

func (s *session) instructions() (string, error) {
	var all []string
	for _, server := range s.servers {
		hello := server.Hello()
		if hello == nil || hello.Instructions == "" {
			continue
		}
		text := wire.String(hello.Instructions)
		if err := s.scopeOf(server, "instructions").maskAndRecord(text, definition); err != nil {
			return "", err
		}
		heading := ""
		if len(s.servers) > 1 {
			heading = "For the tools named " + s.exposedName(server, "*") + ":\n"
		}
		all = append(all, heading+text.Text())
	}
	return strings.Join(all, "\n\n"), nil
}

// finish gives a result the members that the client's revision demands.
func (s *session) finish(client *clientRequest, result *wire.Node) []byte {
	if client.modern {
		result.Set("resultType", wire.String("complete"))
		if _, isList := upstream.ListOf(client.method); isList || client.method == "resources/read" {
			// Placeholders mean something to this session only, and only while it lasts.
			result.Set("ttlMs", wire.Raw("0")).Set("cacheScope", wire.String("private"))
		}
		info := wire.Object().Set("name", wire.String("mcp-guard")).Set("version", wire.String(s.options.Version))
		result.Set("_meta", result.Get("_meta").Clone().Set(mcp.MetaKeyServerInfo, info))
	}
	return result.Bytes()
}

func invalidParams(message string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
}

// protocolError gives a failure its JSON-RPC form. It has been masked by now.
func protocolError(err error) error {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: refused.message, Data: refused.body()}
	}
	if answer, ok := errors.AsType[*jsonrpc.Error](err); ok && answer.Code == jsonrpc.CodeMethodNotFound {
		return notFound{answer}
	}
	return err
}

// notFound keeps the words of a server that says "unknown tool" with the code for an unknown method.
// The SDK rewords any error that wraps this code, but takes the code from one that converts to it.
type notFound struct{ answer *jsonrpc.Error }

func (e notFound) Error() string { return e.answer.Message }

func (e notFound) As(target any) bool { return errors.As(e.answer, target) }
