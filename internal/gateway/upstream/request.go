package upstream

import (
	"context"
	"errors"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// maxRounds bounds how often a server may ask for a request to be repeated.
const maxRounds = 10

// Request is a call to a server.
type Request struct {
	Method string
	// Params is an object, or nil.
	Params *wire.Node
	// Session is whose data the request carries or asks for.
	Session SessionID
	// Progress and Logs ask for those notifications. Notify gets them on the caller's goroutine.
	Progress, Logs bool
	Notify         func(Notice)
}

// Call returns a complete result. An error that the server itself sent wraps a [*jsonrpc.Error].
func (s *Server) Call(ctx context.Context, request Request) (result *wire.Node, err error) {
	err = s.withLink(ctx, func(l *link) error {
		result, err = l.complete(ctx, request)
		return err
	})
	return result, err
}

// EnableLogs makes a server of an older revision send its logs.
func (s *Server) EnableLogs(ctx context.Context, session SessionID) {
	if l := s.current(); l != nil {
		l.enableLogs(ctx, session)
	}
}

// withLink tries once more after a lost HTTP session: such a request was refused, not run.
func (s *Server) withLink(ctx context.Context, work func(*link) error) error {
	for retried := false; ; retried = true {
		l, err := s.ready(ctx)
		if err == nil {
			err = work(l)
		}
		if err == nil {
			return nil
		}
		if retried || l == nil || !errors.Is(err, errSessionLost) {
			return s.describe(err)
		}
		// The cause is another error, as calls in flight on this link may have run.
		l.fail(errors.New("has ended the session"))
	}
}

// enableLogs asks for every level. Each session's own level is applied on the way out.
func (l *link) enableLogs(ctx context.Context, session SessionID) {
	if l.modern || l.hello.Capabilities.Logging == nil || l.logging.Swap(true) { //nolint:staticcheck // Deprecated, but servers still log.
		return
	}
	request := Request{Method: "logging/setLevel", Params: wire.Object().Set("level", wire.String("debug")), Session: session}
	if _, err := l.do(ctx, &call{Request: request, timeout: l.config.Timeout}); err != nil && !isAnswer(err) {
		l.logging.Store(false)
	}
}

// complete repeats a request for a server that only wants its state echoed, so that no client sees that state.
func (l *link) complete(ctx context.Context, request Request) (*wire.Node, error) {
	if request.Logs {
		l.enableLogs(ctx, request.Session)
	}
	var options httpOptions
	if tools := l.tools.Load(); tools != nil && l.modern && request.Method == "tools/call" {
		options.headers = headersFor((*tools)[request.Params.Get("name").Text()], request.Params.Get("arguments").Bytes())
	}
	for range maxRounds {
		result, err := l.do(ctx, &call{Request: request, http: options, timeout: l.config.Timeout})
		if err != nil {
			return nil, err
		}
		switch kind := result.Get("resultType"); {
		case kind.IsNull(), kind.Text() == "complete":
			result.Delete("resultType")
			return result, nil
		case kind.Text() != "input_required":
			return nil, errors.New("sent a type of result that the gateway cannot inspect, so it was withheld")
		case len(result.Get("inputRequests").Split(1)) > 0:
			return nil, errors.New("asked for sampling, elicitation or roots, which the gateway does not relay")
		}
		request.Params = request.Params.Clone()
		request.Params.Delete("requestState")
		if state := result.Get("requestState"); state != nil {
			request.Params.Set("requestState", state)
		}
	}
	return nil, errors.New("keeps asking for the request to be repeated")
}
