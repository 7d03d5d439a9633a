package gateway

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const sessionHeader = "Mcp-Session-Id"

// Listen binds an address. A bare port, or one with no host, means loopback.
func Listen(address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, errors.New("--listen takes a port or HOST:PORT, such as 8765")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen another address", err)
	}
	return listener, nil
}

// ServeListener serves streamable HTTP until ctx ends.
func (g *Gateway) ServeListener(ctx context.Context, listener net.Listener) error {
	front := &httpFront{Gateway: g, seats: seats{gateway: g, taken: map[seatKey]*seat{}, perCaller: map[string]int{}}}
	serverOf := func(r *http.Request) *mcp.Server { return r.Context().Value(seatContextKey{}).(*seat).front }
	// The body is capped before the SDK sees it, and admit may have added to it.
	front.stateful = mcp.NewStreamableHTTPHandler(serverOf, &mcp.StreamableHTTPOptions{MaxRequestBodyBytes: -1})
	front.stateless = mcp.NewStreamableHTTPHandler(serverOf, &mcp.StreamableHTTPOptions{
		MaxRequestBodyBytes: -1, Stateless: true, PropagateRequestCancellation: true,
	})
	server := &http.Server{
		Handler: front, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: log.New(sayWriter{g}, "", 0),
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

type sayWriter struct{ *Gateway }

func (w sayWriter) Write(line []byte) (int, error) {
	w.options.Say(w.hide(strings.TrimSpace(string(line))))
	return len(line), nil
}

// httpFront decides who may enter and in which session. The SDK's handlers do the rest.
type httpFront struct {
	*Gateway
	seats               seats
	stateful, stateless http.Handler
}

type seatContextKey struct{}

func (f *httpFront) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if origin := r.Header.Get("Origin"); origin != "" {
		if parsed, err := url.Parse(origin); err != nil || parsed.Host != r.Host {
			http.Error(w, "requests from other origins are refused", http.StatusForbidden)
			return
		}
	}
	caller, ok := f.options.Callers.identify(r.Header.Get("Authorization"))
	if !ok {
		w.Header().Set("WWW-Authenticate", `Bearer realm="mcp-guard"`)
		http.Error(w, "send a caller's token as Authorization: Bearer", http.StatusUnauthorized)
		return
	}
	var method string
	if r.Method == http.MethodPost {
		if method, ok = admitBody(w, r); !ok {
			return
		}
	}
	if r.Header.Get("Accept") == "" {
		r.Header.Set("Accept", "*/*") // That is what it means in HTTP, but the SDK would refuse it.
	}
	handler, key := f.stateful, seatKey{caller, r.Header.Get(sessionHeader)}
	opening := key.id == ""
	switch {
	case !opening:
	case r.Header.Get("Mcp-Protocol-Version") >= wire.Stateless:
		handler = f.stateless // This revision has no sessions, so the caller stands for one.
	case method == "initialize":
		key.id = rand.Text()
	default:
		http.Error(w, "send initialize first, and then its "+sessionHeader+" with each request", http.StatusBadRequest)
		return
	}
	seat, err := f.seats.take(key, opening)
	if err != nil {
		status := http.StatusTooManyRequests
		if errors.Is(err, errNoSession) {
			status = http.StatusNotFound
		}
		http.Error(w, err.Error(), status)
		return
	}
	// A notification stream is open whether or not the client does anything, so it keeps no vault alive.
	if r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == "subscriptions/listen" {
		f.seats.leave(seat)
	} else {
		defer f.seats.leave(seat)
	}
	handler.ServeHTTP(&sessionWriter{ResponseWriter: w, session: seat.session}, r.WithContext(context.WithValue(r.Context(), seatContextKey{}, seat)))
	if key.id != "" && !seat.connected() {
		f.seats.remove(seat)
	}
}

// admitBody answers the request itself, and returns false, if the message cannot go to the SDK.
func admitBody(w http.ResponseWriter, r *http.Request) (method string, ok bool) {
	refuse := func(status int, id jsonrpc.ID, err *jsonrpc.Error) (string, bool) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(wire.Encode(&jsonrpc.Response{ID: id, Error: err}))
		return "", false
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, wire.MaxMessage))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		bad := wire.TooLarge(body, nil)
		return refuse(http.StatusRequestEntityTooLarge, bad.ID, badRequest(bad))
	}
	message, err := wire.Decode(body)
	if bad, ok := errors.AsType[*wire.BadMessage](err); ok {
		return refuse(http.StatusBadRequest, bad.ID, badRequest(bad))
	}
	if request, ok := message.(*jsonrpc.Request); ok {
		if refused := admit(request); refused != nil {
			return refuse(http.StatusBadRequest, request.ID, refused)
		}
		method = request.Method
	}
	// The SDK reads the message as it was admitted, and not whatever else the body may repeat.
	r.Body = io.NopCloser(bytes.NewReader(wire.Encode(message)))
	return method, true
}
