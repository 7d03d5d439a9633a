package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const (
	oldRevision = "2025-11-25"
	newRevision = "2026-07-28"
	// patience bounds what must happen at all. It is no measure of speed.
	patience = 30 * time.Second
)

// syncBuffer collects output from several goroutines.
type syncBuffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}

// rig is a folder in which the built gateway runs.
type rig struct {
	testing.TB
	dir    string
	fakes  *fake.Source
	env    []string
	stderr syncBuffer
	// notices has a line for each notification that a client got.
	notices syncBuffer
	gateway *exec.Cmd
	url     string
}

func newRig(t testing.TB) *rig {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	r := &rig{TB: t, dir: t.TempDir(), fakes: fake.New(7)}
	r.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, "GORACE=atexit_sleep_ms=0"}
	t.Cleanup(func() {
		if strings.Contains(r.stderr.String(), "DATA RACE") || t.Failed() {
			t.Errorf("the gateway's stderr:\n%s", r.stderr.String())
		}
		r.noLeak(r.stderr.String() + r.notices.String() + r.evidence())
	})
	return r
}

// secret returns a new credential, which must never show in stderr, notifications or evidence.
func (r *rig) secret() string { return r.fakes.Expand("ghp_«A36»") }

func (r *rig) noLeak(output string) {
	r.Helper()
	if r.fakes.Leaked(output) {
		r.Errorf("a planted secret shows in:\n%.2000s", output)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, text string) {
	if err := os.WriteFile(r.path(name), []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) read(name string) string {
	data, _ := os.ReadFile(r.path(name))
	return string(data)
}

// evidence returns every file of the default evidence folder.
func (r *rig) evidence() string {
	var all bytes.Buffer
	_ = filepath.WalkDir(r.path(".local"), func(path string, _ os.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		all.Write(data)
		return nil
	})
	return all.String()
}

// policy writes a policy, and returns the flags that use it.
func (r *rig) policy(body string, flags ...string) []string {
	r.write("policy.yaml", "version: 1\n"+body)
	return append([]string{"--policy", "policy.yaml", "--unsigned"}, flags...)
}

func (r *rig) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir, command.Env, command.Stderr = r.dir, r.env, &r.stderr
	return command
}

func (r *rig) run(name string, args ...string) string {
	r.Helper()
	output, err := r.command(name, args...).Output()
	if err != nil {
		r.Fatalf("%s: %v\n%s", name, err, output)
	}
	return string(output)
}

// start runs a command until the test ends, and returns its streams.
func (r *rig) start(name string, args ...string) (io.WriteCloser, io.ReadCloser) {
	command := r.command(name, args...)
	stdin, stdout := must(command.StdinPipe()), must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		r.Fatal(err)
	}
	r.gateway = command
	r.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
	})
	return stdin, stdout
}

func (r *rig) stdio(revision string, flags ...string) *client {
	stdin, stdout := r.start("mcp-guard", append([]string{"serve"}, flags...)...)
	return r.connect(revision, &mcp.IOTransport{Reader: stdout, Writer: stdin})
}

func tokenOf(caller string) string { return strings.Repeat(caller+"-", 8) }

// listen starts the gateway on HTTP for the callers alice and bob.
func (r *rig) listen(flags ...string) {
	r.env = append(r.env, "MCP_GUARD_TOKENS=alice="+tokenOf("alice")+",bob="+tokenOf("bob"))
	r.start("mcp-guard", append([]string{"serve", "--listen", "0"}, flags...)...)
	r.await(r.stderr.String, "/mcp\n")
	r.url = regexp.MustCompile(`listening on (\S+)`).FindStringSubmatch(r.stderr.String())[1]
}

type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}

func (r *rig) dial(revision, caller string) *client {
	return r.connect(revision, &mcp.StreamableClientTransport{Endpoint: r.url, HTTPClient: &http.Client{Transport: bearer(tokenOf(caller))}})
}

// remote serves a test server on loopback, and writes the headers that it gets to its journal.
func (r *rig) remote(journal, revision string) *httptest.Server {
	server := httptest.NewServer(r.remoteHandler(journal, revision))
	r.Cleanup(server.Close)
	return server
}

func (r *rig) remoteHandler(journal, revision string) http.Handler {
	server := newTestServer(r.path(journal), revision)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server.Server },
		&mcp.StreamableHTTPOptions{Stateless: revision == newRevision, PropagateRequestCancellation: true})
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_ = server.note(request.Method + " " + string(must(json.Marshal(request.Header))))
		handler.ServeHTTP(w, request)
	})
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited in vain for %s", what)
		}
	}
}

func (r *rig) await(source func() string, text string) {
	r.Helper()
	r.eventually(text, func() bool { return strings.Contains(source(), text) })
}

func (r *rig) awaitIn(file, text string) {
	r.Helper()
	r.await(func() string { return r.read(file) }, text)
}

func (r *rig) has(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%s is missing from:\n%.3000s", part, text)
		}
	}
}

func (r *rig) lacks(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			r.Errorf("%s shows in:\n%.3000s", part, text)
		}
	}
}

// client is a Go SDK client.
type client struct {
	*mcp.ClientSession
	rig *rig
}

func (r *rig) connect(revision string, transport mcp.Transport) *client {
	r.Helper()
	sdk := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler:     func(context.Context, *mcp.ToolListChangedRequest) {},
		PromptListChangedHandler:   func(context.Context, *mcp.PromptListChangedRequest) {},
		ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) {},
	})
	sdk.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			_, _ = r.notices.Write([]byte(method + " " + shown(request.GetParams(), nil) + "\n"))
			return next(ctx, method, request)
		}
	})
	session, err := sdk.Connect(r.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		r.Fatalf("the revision is %s, not %s", got, revision)
	}
	return &client{session, r}
}

// shown returns a result as JSON, or an error with its code and data.
func shown[T any](result T, err error) string {
	if failure, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return "error " + string(must(json.Marshal(failure)))
	}
	if err != nil {
		return "error " + err.Error()
	}
	return string(must(json.Marshal(result)))
}

func (c *client) call(tool, arguments string) string {
	return shown(c.CallTool(c.rig.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
}

// do runs a script, asking for progress and logs, and returns the result as JSON.
func (c *client) do(tool string, todo script) string {
	meta := mcp.Meta{"progressToken": "mine"}
	if c.InitializeResult().ProtocolVersion == newRevision {
		meta[wire.LogLevelKey] = "info"
	}
	return shown(c.CallTool(c.rig.Context(), &mcp.CallToolParams{Meta: meta, Name: tool, Arguments: todo.arguments()}))
}

// text runs a script, and returns the first block's text.
func (c *client) text(tool string, todo script) string {
	c.rig.Helper()
	result, err := c.CallTool(c.rig.Context(), &mcp.CallToolParams{Name: tool, Arguments: todo.arguments()})
	if err != nil {
		return "error " + err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

//nolint:staticcheck // Logging is deprecated, but the gateway relays it.
func (c *client) wantLogs() {
	if c.InitializeResult().ProtocolVersion != newRevision {
		if err := c.SetLoggingLevel(c.rig.Context(), &mcp.SetLoggingLevelParams{Level: "info"}); err != nil {
			c.rig.Fatal(err)
		}
	}
}

// lineClient sends bytes as they are written, which no SDK would.
type lineClient struct {
	in  io.WriteCloser
	out *bufio.Reader
}

const initializeLine = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + oldRevision +
	`","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func (r *rig) lines(name string, args ...string) *lineClient {
	stdin, stdout := r.start(name, args...)
	c := &lineClient{stdin, bufio.NewReaderSize(stdout, 1<<20)}
	r.has(c.ask(initializeLine), `"result"`)
	c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

func (c *lineClient) send(line string) { _, _ = io.WriteString(c.in, line+"\n") }

func (c *lineClient) next() string {
	line, _ := c.out.ReadString('\n')
	return strings.TrimSpace(line)
}

func (c *lineClient) ask(line string) string {
	c.send(line)
	return c.next()
}

func callLine(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}

func (s script) line() string { return callLine("do", `{"script":"`+s.hex()+`"}`) }
