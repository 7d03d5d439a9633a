package upstream

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// maxQueued bounds the notifications that wait for a slow client. Later ones are dropped.
const maxQueued = 1024

func unreadable(bad *wire.BadMessage) error {
	return fmt.Errorf("sent a message that %s, so it was withheld", bad.Reason)
}

// link is one connection to a server, from its handshake to its end.
type link struct {
	config *Config
	conn   mcp.Connection
	// ctx ends with the link, and its cause says why.
	ctx  context.Context
	fail context.CancelCauseFunc
	// notices carries the notifications that belong to no call.
	notices chan Notice
	backlog backlog

	// These are fixed by the handshake.
	modern bool
	hello  Hello

	tools            atomic.Pointer[map[string][]binding]
	logging, probing atomic.Bool
	// heard counts the answers and the progress that calls were waiting for.
	heard atomic.Int64

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*call
	// session is the one that has used the link, unless shared says that several have.
	session SessionID
	shared  bool
}

func (l *link) read() {
	for {
		message, err := l.conn.Read(l.ctx)
		if bad, ok := errors.AsType[*wire.BadMessage](err); ok {
			if !bad.Stray {
				l.answer(&jsonrpc.Response{ID: bad.ID, Error: unreadable(bad)}, !bad.ID.IsValid())
			}
			continue
		}
		if err != nil {
			l.fail(err)
			return
		}
		switch message := message.(type) {
		case *jsonrpc.Response:
			l.pace(message)
			l.answer(message, false)
		case *jsonrpc.Request:
			if message.IsCall() {
				go l.serve(message)
			} else {
				l.notify(message)
			}
		}
	}
}

// pace holds back a large result of a client's call while the backlog is full.
func (l *link) pace(response *jsonrpc.Response) {
	if len(response.Result) < minLargeResult {
		return
	}
	id, _ := response.ID.Raw().(int64)
	l.mu.Lock()
	c := l.pending[id]
	l.mu.Unlock()
	if c != nil && c.Session != 0 {
		l.backlog.admit(l.ctx, len(response.Result), c.delivered)
	}
}

// answer ends the call that the response names, or every client's call.
func (l *link) answer(response *jsonrpc.Response, all bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if id, _ := response.ID.Raw().(int64); l.pending[id] != nil {
		l.pending[id].finish(response)
		if response.Error == nil {
			l.heard.Add(1)
		}
	}
	if all {
		for _, c := range l.pending {
			if !c.endless {
				c.finish(response)
			}
		}
	}
}

// serve refuses sampling, elicitation and roots, none of which the gateway declares.
func (l *link) serve(request *jsonrpc.Request) {
	response := &jsonrpc.Response{ID: request.ID, Result: []byte("{}")}
	if request.Method != "ping" {
		response = &jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{
			Code: jsonrpc.CodeMethodNotFound, Message: "mcp-guard does not relay requests to the client",
		}}
	}
	_ = l.conn.Write(l.ctx, response) // A broken connection fails the calls that need it.
}

func (l *link) notify(request *jsonrpc.Request) {
	params, err := wire.Parse(request.Params)
	if err != nil {
		params = wire.Object()
	}
	notice := Notice{Method: request.Method, Params: params}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch request.Method {
	case Progress:
		id, _ := wire.ID(params.Get("progressToken")).Raw().(int64)
		if c := l.pending[id]; c != nil && c.Progress {
			l.heard.Add(1)
			c.timer.Reset(c.timeout)
			c.queue(notice)
		}
		return
	case Log:
		// A log does not say whose call caused it, and may repeat that call's data.
		if l.shared {
			return
		}
		notice.Session = l.session
		for _, c := range l.pending {
			if c.Logs && c.Notify != nil {
				c.queue(notice)
				return
			}
		}
	}
	select {
	case l.notices <- notice:
	default:
	}
}

// watchStream keeps open a request whose only use is the notifications that it brings.
func (l *link) watchStream(ctx context.Context, c func() *call) {
	for delay := firstDelay; ; delay = min(2*delay, maxDelay) {
		_, err := l.do(ctx, c())
		answer, _ := errors.AsType[*jsonrpc.Error](err)
		refused := errors.Is(err, errNoStream) || answer != nil && answer.Code == jsonrpc.CodeMethodNotFound
		if refused || !sleep(ctx, delay) {
			return
		}
	}
}

// listen subscribes to notifications under the newest revision.
func (l *link) listen(ctx context.Context, notifications *wire.Node) {
	l.watchStream(ctx, func() *call {
		params := wire.Object().Set("notifications", notifications)
		return &call{Request: Request{Method: "subscriptions/listen", Params: params}, endless: true}
	})
}
