package upstream

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// httpConn is the SDK's streamable HTTP connection, with the headers that its own client would
// add and with errors that quote neither the URL nor a body.
type httpConn struct {
	mcp.Connection
	headers   map[string]string
	transport *http.Transport
	// version is the revision that initialize agreed on.
	version atomic.Pointer[string]
}

// httpOptions travel in the context of a write.
type httpOptions struct {
	headers http.Header
	// standalone turns the request into the GET on which older revisions send notifications.
	// The SDK opens that stream only for its own client, which decodes and so rounds results.
	standalone bool
}

type httpOptionsKey struct{}

// httpError is a failure that is safe to show.
type httpError string

func (e httpError) Error() string { return string(e) }

const (
	errNoStream = httpError("offers no notification stream")
	// errSessionLost is for a request that the server refused without running it.
	errSessionLost = httpError("has lost the session")
)

func dialHTTP(ctx context.Context, config *Config) (*httpConn, error) {
	c := &httpConn{headers: config.Headers, transport: http.DefaultTransport.(*http.Transport).Clone()}
	c.transport.MaxIdleConnsPerHost = c.transport.MaxIdleConns
	transport := mcp.StreamableClientTransport{
		Endpoint: config.URL, HTTPClient: &http.Client{Transport: c}, MaxEventSize: wire.MaxMessage,
	}
	var err error
	c.Connection, err = transport.Connect(ctx)
	return c, err
}

func (c *httpConn) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	if version := c.version.Load(); version != nil {
		request.Header.Set("Mcp-Protocol-Version", *version)
	}
	options, _ := request.Context().Value(httpOptionsKey{}).(httpOptions)
	maps.Copy(request.Header, options.headers)
	if options.standalone {
		request.Method, request.Body, request.GetBody, request.ContentLength = http.MethodGet, nil, nil, 0
		request.Header.Set("Accept", "text/event-stream")
		request.Header.Del("Content-Type")
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, httpError("cannot be reached: " + err.Error())
	}
	if err := screen(response, options.standalone); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

// screen fails the answers that would make the SDK give up the connection, and caps the others.
func screen(response *http.Response, standalone bool) error {
	status := response.StatusCode
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	// The protocol says 404 for an unknown session, but many servers say 400.
	lostSession := response.Request.Header.Get("Mcp-Session-Id") != "" &&
		(status == http.StatusNotFound || status == http.StatusBadRequest)
	target, err := response.Location()
	origin := response.Request.URL
	switch {
	case status/100 == 3 && err == nil && (target.Scheme != origin.Scheme || target.Host != origin.Host):
		return httpError("redirects to another host; put the final address in the policy")
	case status == http.StatusOK && mediaType == "text/event-stream":
		return nil
	case standalone && status != http.StatusConflict && status < http.StatusInternalServerError:
		return errNoStream
	case lostSession:
		return errSessionLost
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return httpError(fmt.Sprintf("answered HTTP %d; check its headers in the policy", status))
	case status >= http.StatusBadRequest && (status > http.StatusNotFound || mediaType != "application/json"):
		return httpError(fmt.Sprintf("answered HTTP %d", status))
	}
	response.Body = http.MaxBytesReader(nil, response.Body, wire.MaxMessage)
	return nil
}

func (c *httpConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if err != nil {
		return nil, explain(err)
	}
	if response, ok := message.(*jsonrpc.Response); ok && response.Error != nil {
		return &jsonrpc.Response{ID: response.ID, Error: explain(response.Error)}, nil //nolint:nilerr // The error is the answer to one call.
	}
	return wire.Decode(wire.Encode(message)) // For the checks that a message on stdio gets.
}

func (c *httpConn) Write(ctx context.Context, message jsonrpc.Message) error {
	return explain(c.Connection.Write(ctx, message))
}

func (c *httpConn) Close() error {
	defer c.transport.CloseIdleConnections()
	return c.Connection.Close()
}

// explain replaces the SDK's errors, which quote the URL and pieces of what could not be parsed.
func explain(err error) error {
	const rejectedByTransport = -32005
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[httpError](err); ok {
		return known
	}
	if answer, ok := errors.AsType[*jsonrpc.Error](err); ok && answer.Code != rejectedByTransport {
		return answer
	}
	if text := err.Error(); strings.Contains(text, "too large") || strings.Contains(text, "event exceeded") {
		return unreadable(wire.TooLarge(nil, nil))
	}
	return errors.New("broke off, or sent something other than an MCP message")
}
