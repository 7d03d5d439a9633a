package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const (
	// lastWithSessions is the newest revision that has initialize.
	lastWithSessions = "2025-11-25"
	// startTimeout leaves time for a command such as npx to download the server.
	startTimeout = time.Minute
)

// Hello is what a server says of itself.
type Hello struct {
	Capabilities mcp.ServerCapabilities `json:"capabilities"`
	Instructions string                 `json:"instructions"`
}

func (c *Config) clientInfo() *wire.Node {
	return wire.Object().Set("name", wire.String("mcp-guard")).Set("version", wire.String(c.Version))
}

func connect(ctx context.Context, config *Config) (*link, error) {
	l := &link{config: config, pending: map[int64]*call{}, notices: make(chan Notice, maxQueued), backlog: newBacklog()}
	// Older stdio servers exit on any first request but initialize. Over HTTP the newest revision
	// comes first, as a stateless server has no other way to announce changes.
	first, second := l.initialize, l.discover
	var err error
	if config.URL == "" {
		l.conn, err = dialStdio(config)
	} else {
		l.conn, err = dialHTTP(ctx, config)
		first, second = second, first
	}
	if err != nil {
		return nil, err
	}
	l.ctx, l.fail = context.WithCancelCause(ctx)
	go l.read()
	if err = first(); err != nil && l.ctx.Err() == nil && (config.URL != "" || isAnswer(err)) {
		err = second()
	}
	if err != nil {
		l.fail(err)
		l.conn.Close()
		return nil, err
	}
	l.watchLists()
	return l, nil
}

func (l *link) greet(method string, params *wire.Node) (*wire.Node, error) {
	result, err := l.do(l.ctx, &call{Request: Request{Method: method, Params: params}, timeout: startTimeout, unwatched: true})
	if err == nil {
		_ = json.Unmarshal(result.Raw, &l.hello) // A member of the wrong type, as in "tools":true, spoils no other.
	}
	return result, err
}

func (l *link) discover() error {
	l.modern = true
	result, err := l.greet("server/discover", nil)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(result.Get("supportedVersions").Split(1), func(v *wire.Node) bool { return v.Text() == wire.Stateless }) {
		return errors.New("speaks no revision of MCP that the gateway knows")
	}
	return nil
}

func (l *link) initialize() error {
	l.modern = false
	params := wire.Object().Set("protocolVersion", wire.String(lastWithSessions)).
		Set("capabilities", wire.Object()).Set("clientInfo", l.config.clientInfo())
	result, err := l.greet("initialize", params)
	if err != nil {
		return err
	}
	// Any revision will do, since what the gateway does not know is refused message by message.
	version := cmp.Or(result.Get("protocolVersion").Text(), lastWithSessions)
	if conn, ok := l.conn.(*httpConn); ok {
		conn.version.Store(&version)
	}
	ctx, cancel := context.WithTimeout(l.ctx, startTimeout)
	defer cancel()
	return l.conn.Write(ctx, &jsonrpc.Request{Method: "notifications/initialized"})
}

// watchLists opens the stream on which the server announces changes, where it needs one.
func (l *link) watchLists() {
	if !l.modern {
		if l.config.URL != "" {
			go l.watchStream(l.ctx, func() *call {
				return &call{Request: Request{Method: "ping"}, http: httpOptions{standalone: true}, endless: true, unwatched: true}
			})
		}
		return
	}
	offered, wanted := l.hello.Capabilities, wire.Object()
	for name, changes := range map[string]bool{
		"toolsListChanged":     offered.Tools != nil && offered.Tools.ListChanged,
		"promptsListChanged":   offered.Prompts != nil && offered.Prompts.ListChanged,
		"resourcesListChanged": offered.Resources != nil && offered.Resources.ListChanged,
	} {
		if changes {
			wanted.Set(name, wire.Raw("true"))
		}
	}
	if len(wanted.Items) > 0 {
		go l.listen(l.ctx, wanted)
	}
}
