package upstream

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// maxPages ends a list that a server makes up as it goes.
const maxPages = 10_000

// List is a method that lists things, and the member of its result that holds them.
type List struct{ Method, Member string }

// ListOf returns the list that a method asks for, if it asks for one.
func ListOf(method string) (List, bool) {
	switch method {
	case "tools/list":
		return List{method, "tools"}, true
	case "prompts/list":
		return List{method, "prompts"}, true
	case "resources/list":
		return List{method, "resources"}, true
	case "resources/templates/list":
		return List{method, "resourceTemplates"}, true
	}
	return List{}, false
}

// List returns the items of every page. A server that does not offer the list has none.
func (s *Server) List(ctx context.Context, list List) (items []*wire.Node, err error) {
	err = s.withLink(ctx, func(l *link) error {
		items, err = l.list(ctx, list)
		return err
	})
	return items, err
}

// Offers reports whether the server lists the tool, and whether its list is known at all.
func (s *Server) Offers(tool string) (offered, known bool) {
	if l := s.current(); l != nil {
		if tools := l.tools.Load(); tools != nil {
			_, offered = (*tools)[tool]
			return offered, true
		}
	}
	return false, false
}

func (l *link) refreshTools() {
	tools, _ := ListOf("tools/list")
	if _, err := l.list(l.ctx, tools); err != nil {
		l.tools.Store(nil)
	}
}

func (l *link) list(ctx context.Context, list List) ([]*wire.Node, error) {
	items, err := l.pages(ctx, list)
	if err == nil && list.Member == "tools" {
		tools := make(map[string][]binding, len(items))
		for _, tool := range items {
			tools[tool.Get("name").Text()] = bindingsOf(tool.Get("inputSchema"), nil)
		}
		l.tools.Store(&tools)
	}
	return items, err
}

func (l *link) pages(ctx context.Context, list List) (items []*wire.Node, err error) {
	offered := l.hello.Capabilities
	if list.Member == "prompts" && offered.Prompts == nil || list.Member != "prompts" && list.Member != "tools" && offered.Resources == nil {
		return nil, nil
	}
	params, size, values, seen := wire.Object(), 0, 0, map[string]bool{}
	for page := range maxPages {
		result, err := l.complete(ctx, Request{Method: list.Method, Params: params})
		if answer, ok := errors.AsType[*jsonrpc.Error](err); ok && answer.Code == jsonrpc.CodeMethodNotFound && page == 0 {
			return nil, nil
		}
		// The empty string is a cursor like any other, but some servers end with it, and then
		// answer it with an error or the first page.
		found := result.Get(list.Member).Split(1)
		restarted := len(found) > 0 && len(items) > 0 && string(found[0].Raw) == string(items[0].Raw)
		if page > 0 && params.Get("cursor").Text() == "" && (restarted || isAnswer(err)) {
			return items, nil
		}
		if err != nil {
			return nil, err
		}
		items, size, values = append(items, found...), size+len(result.Raw), values+wire.CountValues(result.Raw)
		if size > wire.MaxMessage || values > wire.MaxValues {
			break
		}
		cursor := result.Get("nextCursor")
		if !cursor.Is('"') || cursor.Text() == "" && seen[""] {
			return items, nil
		}
		if seen[cursor.Text()] {
			return nil, errors.New("has a list whose pages run in a circle")
		}
		seen[cursor.Text()] = true
		params.Set("cursor", cursor)
	}
	return nil, fmt.Errorf("has a list of more than %d pages, %d values or %d MiB", maxPages, wire.MaxValues, wire.MaxMessage>>20)
}
