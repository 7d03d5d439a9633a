package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const pageSize = 1000

// listPage serves a list with cursors of the gateway's own, since a server's could hold anything.
func (s *session) listPage(ctx context.Context, list upstream.List, cursor string) (*wire.Node, error) {
	s.state.Lock()
	items := s.unread[list.Method]
	s.state.Unlock()
	start, err := strconv.Atoi(cursor)
	if cursor == "" || items == nil && err == nil {
		if items, err = s.list(ctx, list); err != nil {
			return nil, err
		}
	}
	if err != nil || start < 0 || start > len(items) {
		return nil, invalidParams("the cursor is not valid; list again from the start")
	}
	end := min(start+pageSize, len(items))
	page := wire.Object().Set(list.Member, wire.Array(items[start:end]...))
	s.state.Lock()
	defer s.state.Unlock()
	delete(s.unread, list.Method)
	if end < len(items) {
		s.unread[list.Method] = items
		page.Set("nextCursor", wire.String(strconv.Itoa(end)))
	}
	return page, nil
}

// list joins the masked lists of all servers. One that fails is left out, unless all do.
func (s *session) list(ctx context.Context, list upstream.List) ([]*wire.Node, error) {
	lists, failures := make([][]*wire.Node, len(s.servers)), make([]error, len(s.servers))
	var fetching sync.WaitGroup
	for i, server := range s.servers {
		fetching.Go(func() { lists[i], failures[i] = server.List(ctx, list) })
	}
	fetching.Wait()
	for i, server := range s.servers {
		sc := s.scopeOf(server, list.Method)
		if failures[i] == nil {
			lists[i], failures[i] = sc.present(list, lists[i])
		} else {
			failures[i] = sc.failure(failures[i])
		}
	}
	if !slices.Contains(failures, nil) {
		return nil, failures[0]
	}
	if err := errors.Join(failures...); errors.Is(err, errEvidence) || ctx.Err() != nil {
		return nil, err
	}
	for i, failure := range failures {
		if failure != nil {
			s.options.Say(list.Method + " leaves out server " + s.servers[i].Name() + ": " + s.hide(failure.Error()))
		}
	}
	return slices.Concat(lists...), nil
}

// present masks one server's list, and gives its tools and prompts the names that clients use.
func (sc *scope) present(list upstream.List, items []*wire.Node) ([]*wire.Node, error) {
	named, as := list.Member == "tools" || list.Member == "prompts", resourceShape
	if named {
		as = definition
	}
	items = slices.DeleteFunc(items, func(item *wire.Node) bool { return !item.Is('{') || named && !sc.usable(list, item) })
	if err := sc.maskAndRecord(wire.Array(items...), as); err != nil {
		return nil, err
	}
	if named {
		for _, item := range items {
			name := item.Get("name").Text()
			if list.Member == "tools" {
				sc.newScope(sc.server, name, "").adaptSchemas(item)
			}
			item.Set("name", wire.String(sc.exposedName(sc.server, name)))
		}
	}
	return items, nil
}

// usable leaves out what a client could not call, or what would make it reject the whole list.
func (sc *scope) usable(list upstream.List, item *wire.Node) bool {
	name := item.Get("name").Text()
	var problem string
	switch owner, _ := sc.route(sc.exposedName(sc.server, name)); {
	case name == "":
		problem = "it has no name"
	case owner != sc.server:
		problem = "its name reads as that of another server's"
	case list.Member == "tools" && !item.Get("inputSchema").Is('{'):
		problem = "it has no input schema"
	default:
		return true
	}
	sc.options.Say(fmt.Sprintf("%s leaves out %q of server %s: %s", list.Method, sc.hide(name), sc.server.Name(), problem))
	return false
}
