package gateway

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// drainTimeout is how long calls in flight may take once the client has closed its end.
const drainTimeout = 3 * time.Second

var errInputClosed = errors.New("the input was closed before the server answered; keep it open until the answer has come")

// ServeStdio serves one session until the input or ctx ends. [Gateway.Close] then ends the session.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	s := g.newSession("", "")
	conn := &stdioFront{session: s, lines: wire.NewLines(in), out: out, open: map[jsonrpc.ID]openCall{}}
	conn.ctx, conn.end = context.WithCancelCause(ctx)
	defer conn.end(nil)
	if _, err := s.front.Connect(ctx, conn, nil); err != nil {
		return err
	}
	<-conn.ctx.Done()
	if err := context.Cause(conn.ctx); ctx.Err() == nil && !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// stdioFront is the SDK's transport to the client. With the SDK's own, one bad line would end the session.
type stdioFront struct {
	ctx     context.Context
	end     context.CancelCauseFunc
	lines   *wire.Lines
	session *session

	writing sync.Mutex
	out     io.Writer

	mu   sync.Mutex
	open map[jsonrpc.ID]openCall
	// awaited counts the calls that are not endless, until their answers are written.
	awaited sync.WaitGroup
}

type openCall struct{ endless, cancelled bool }

func (c *stdioFront) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdioFront) SessionID() string { return "" }

func (c *stdioFront) Close() error {
	c.end(io.EOF)
	return nil
}

func (c *stdioFront) Read(context.Context) (jsonrpc.Message, error) {
	for {
		message, err := c.lines.Next()
		if bad, ok := errors.AsType[*wire.BadMessage](err); ok {
			_ = c.send(&jsonrpc.Response{ID: bad.ID, Error: badRequest(bad)})
			continue
		}
		if err != nil {
			c.drain()
			c.end(err)
			return nil, err
		}
		request, ok := message.(*jsonrpc.Request)
		if !ok {
			continue // The gateway asks clients nothing.
		}
		if refused := admit(request); refused != nil {
			if request.IsCall() {
				_ = c.send(&jsonrpc.Response{ID: request.ID, Error: refused})
			}
			continue
		}
		if request.IsCall() {
			c.begin(request)
		}
		return request, nil
	}
}

func badRequest(bad *wire.BadMessage) *jsonrpc.Error {
	if bad.Malformed {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: bad.Error()}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: bad.Error()}
}

func (c *stdioFront) begin(request *jsonrpc.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, duplicate := c.open[request.ID]; !duplicate {
		call := openCall{endless: request.Method == "subscriptions/listen"}
		if c.open[request.ID] = call; !call.endless {
			c.awaited.Add(1)
		}
	}
}

// drain lets a script that pipes in its requests read their answers.
func (c *stdioFront) drain() {
	drained := make(chan struct{})
	go func() {
		c.awaited.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(drainTimeout):
		c.mu.Lock()
		defer c.mu.Unlock()
		for id, call := range c.open {
			if !call.endless && !call.cancelled {
				c.open[id] = openCall{cancelled: true}
				_ = c.send(&jsonrpc.Response{ID: id, Error: errInputClosed})
			}
		}
	}
}

// DropResponse is how the SDK says that the client has cancelled a call.
func (c *stdioFront) DropResponse(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call, ok := c.open[id]; ok {
		call.cancelled = true
		c.open[id] = call
	}
}

func (c *stdioFront) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		c.mu.Lock()
		call, known := c.open[response.ID]
		delete(c.open, response.ID)
		c.mu.Unlock()
		if known && !call.endless {
			defer c.awaited.Done()
		}
		if call.cancelled {
			return nil
		}
	}
	return c.send(message)
}

// quotesRequest reports whether the message is a refusal in which the SDK repeats the client's words.
func quotesRequest(message jsonrpc.Message) bool {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return false
	}
	failure, ok := errors.AsType[*jsonrpc.Error](response.Error)
	return ok && slices.Contains([]int64{jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidRequest, mcp.CodeUnsupportedProtocolVersion}, failure.Code)
}

func (c *stdioFront) send(message jsonrpc.Message) error {
	line := wire.Encode(message)
	if quotesRequest(message) {
		if concealed, _, err := c.session.guard.Conceal(line); err == nil {
			line = concealed
		}
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	err := c.session.parcels.write(c.out, line)
	if err != nil {
		c.end(err)
	}
	return err
}
