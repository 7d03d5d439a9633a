package upstream

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// probeTimeout is how long a server that let a call time out gets to show that it is alive.
const probeTimeout = 5 * time.Second

var errTimeout = errors.New("timeout")

// call is a request in flight.
type call struct {
	Request
	http httpOptions
	// timeout is how long the server may be silent. An endless call has none.
	timeout time.Duration
	endless bool
	// unwatched marks the handshake and probes, which are neither cancelled nor followed by a probe.
	unwatched bool

	timer *time.Timer
	wake  chan struct{}
	// delivered is closed once the client has its answer, or has given up.
	delivered <-chan struct{}
	// The link's mutex guards these.
	notices  []Notice
	response *jsonrpc.Response
}

func (c *call) queue(notice Notice) {
	if len(c.notices) < maxQueued && c.response == nil {
		c.notices = append(c.notices, notice)
		c.signal()
	}
}

func (c *call) finish(response *jsonrpc.Response) {
	if c.response == nil {
		c.response = response
		c.signal()
	}
}

func (c *call) signal() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// do sends the call and waits for its result, which is an object.
func (l *link) do(ctx context.Context, c *call) (*wire.Node, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	// Over HTTP, the end of this context closes the response stream, which is how a call is cancelled.
	callCtx, abort := context.WithCancelCause(l.ctx)
	defer context.AfterFunc(ctx, func() { abort(context.Cause(ctx)) })()
	c.wake, c.delivered = make(chan struct{}, 1), ctx.Done()
	c.timer = time.AfterFunc(c.timeout, func() {
		if !c.endless {
			abort(errTimeout)
		}
	})
	id := l.register(c)
	var response *jsonrpc.Response
	err := l.conn.Write(context.WithValue(callCtx, httpOptionsKey{}, c.http), l.encode(c, id))
	if err == nil {
		response = l.await(callCtx, c)
	}
	l.mu.Lock()
	delete(l.pending, id)
	l.mu.Unlock()
	c.timer.Stop()

	if response != nil && l.config.URL != "" {
		// An HTTP connection is reused only if its body gets to be read to the end.
		time.AfterFunc(time.Second, func() { abort(nil) })
	} else {
		defer abort(nil)
	}
	switch {
	case response != nil:
		return resultOf(response)
	case callCtx.Err() == nil:
		return nil, err
	case l.ctx.Err() != nil:
		return nil, context.Cause(l.ctx)
	}
	timedOut := errors.Is(context.Cause(callCtx), errTimeout)
	if !c.unwatched {
		go l.abandon(id, c.endless, timedOut)
	}
	if timedOut {
		return nil, fmt.Errorf("did not answer for %s", c.timeout)
	}
	return nil, context.Cause(callCtx)
}

func (l *link) register(c *call) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID++
	l.pending[l.lastID] = c
	if c.Session != 0 {
		l.shared = l.shared || l.session != 0 && l.session != c.Session
		l.session = c.Session
	}
	return l.lastID
}

// encode adds the gateway's own metadata. The id doubles as a progress token that no other call has.
func (l *link) encode(c *call, id int64) *jsonrpc.Request {
	number := wire.Raw(strconv.FormatInt(id, 10))
	params, meta := c.Params.Clone(), c.Params.Get("_meta").Clone()
	if c.Progress {
		meta.Set("progressToken", number)
	}
	if l.modern {
		meta.Set(mcp.MetaKeyProtocolVersion, wire.String(wire.Stateless)).
			Set(mcp.MetaKeyClientInfo, l.config.clientInfo()).
			Set(mcp.MetaKeyClientCapabilities, wire.Object())
		if c.Logs && l.hello.Capabilities.Logging != nil { //nolint:staticcheck // Deprecated, but servers still log.
			meta.Set(wire.LogLevelKey, wire.String("debug"))
		}
	}
	if len(meta.Items) > 0 {
		params.Set("_meta", meta)
	}
	return &jsonrpc.Request{ID: wire.ID(number), Method: c.Method, Params: params.Bytes()}
}

// await relays the call's notifications in order, until its response comes or ctx ends.
func (l *link) await(ctx context.Context, c *call) *jsonrpc.Response {
	for {
		select {
		case <-c.wake:
		case <-ctx.Done():
		}
		l.mu.Lock()
		notices, response := c.notices, c.response
		c.notices = nil
		l.mu.Unlock()
		for _, notice := range notices {
			c.Notify(notice)
		}
		if response != nil || ctx.Err() != nil && len(notices) == 0 {
			return response
		}
	}
}

func resultOf(response *jsonrpc.Response) (*wire.Node, error) {
	if response.Error != nil {
		return nil, response.Error
	}
	result := &wire.Node{Raw: response.Result}
	if !result.Is('{') {
		return nil, errors.New("sent a result that is not a JSON object, so it was withheld")
	}
	return result, nil
}

// abandon cancels a call, then ends the link if the server answers nothing else either. A client
// that gives up early proves little, so the server then gets the whole timeout.
func (l *link) abandon(id int64, endless, timedOut bool) {
	ctx, cancel := context.WithTimeout(l.ctx, probeTimeout)
	defer cancel()
	if !l.modern || l.config.URL == "" {
		params := fmt.Appendf(nil, `{"requestId":%d}`, id)
		_ = l.conn.Write(ctx, &jsonrpc.Request{Method: "notifications/cancelled", Params: params})
	}
	if endless || !timedOut && !l.probing.CompareAndSwap(false, true) {
		return
	}
	// Not ping: the newest revision has none, and the smallest servers ignore it.
	probe := &call{Request: Request{Method: "tools/list"}, timeout: l.config.Timeout, unwatched: true}
	if timedOut {
		probe.timeout = min(probe.timeout, probeTimeout)
	} else {
		defer l.probing.Store(false)
	}
	// A server that takes one call at a time may be busy with another, and reporting its progress.
	heard := l.heard.Load()
	if _, err := l.do(l.ctx, probe); err != nil && !isAnswer(err) && l.heard.Load() == heard {
		l.fail(errors.New("has stopped answering"))
	}
}

// isAnswer reports whether the server itself sent the error.
func isAnswer(err error) bool {
	_, ok := errors.AsType[*jsonrpc.Error](err)
	return ok
}
