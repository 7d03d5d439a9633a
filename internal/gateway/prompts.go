package gateway

import (
	"context"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

func (s *session) locatePrompt(exposed, channel string) (*scope, string, error) {
	server, name := s.route(exposed)
	if server == nil {
		return nil, "", invalidParams("unknown prompt; prompts/list has the names")
	}
	return s.scopeOf(server, channel), name, nil
}

func (s *session) getPrompt(ctx context.Context, client *clientRequest, params *mcp.GetPromptParams) (*wire.Node, error) {
	sc, name, err := s.locatePrompt(params.Name, client.method)
	if err != nil {
		return nil, err
	}
	request := wire.Object().Set("name", wire.String(name))
	if params.Arguments != nil {
		request.Set("arguments", stringsNode(params.Arguments))
	}
	if err := sc.checkUnlessExempt("", request); err != nil {
		return nil, err
	}
	return sc.relay(ctx, client, request)
}

// complete suggests values for an argument of a prompt or of a resource template.
func (s *session) complete(ctx context.Context, client *clientRequest, params *mcp.CompleteParams) (*wire.Node, error) {
	if params.Ref == nil {
		return nil, invalidParams("the request has no ref")
	}
	key := "name"
	sc, target, err := s.locatePrompt(params.Ref.Name, client.method)
	if params.Ref.Type == "ref/resource" {
		key = "uri"
		sc, target, err = s.locate(ctx, params.Ref.URI, client.method)
	}
	if err != nil {
		return nil, err
	}
	request := wire.Object().
		Set("ref", stringsNode(map[string]string{"type": params.Ref.Type, key: target})).
		Set("argument", stringsNode(map[string]string{"name": params.Argument.Name, "value": params.Argument.Value}))
	if params.Context != nil {
		request.Set("context", wire.Object().Set("arguments", stringsNode(params.Context.Arguments)))
	}
	if err := sc.checkUnlessExempt("", request); err != nil {
		return nil, err
	}
	sc.valuesOf = params.Argument.Name
	return sc.relay(ctx, client, request)
}

func stringsNode(members map[string]string) *wire.Node {
	object := wire.Object()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member := wire.String(members[name])
		member.Name, member.Key = name, wire.String(name).Raw
		object.Items = append(object.Items, member)
	}
	return object
}
