package main

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// script tells the test server what to do in one call. It travels as hex, so that it passes the
// guard whatever it holds.
type script struct {
	// Result is sent as it is, and Stdout bypasses the SDK with $ID filled in.
	Result, Stdout        string
	Error                 *jsonrpc.Error
	Progress, Log, Stderr string
	// Filler is repeated Repeat times in the place of $FILLER.
	Filler string
	Repeat int
	// Act is one of the cases in testServer.act.
	Act string
}

func (s script) hex() string { return hex.EncodeToString(must(json.Marshal(s))) }

func (s script) arguments() map[string]string { return map[string]string{"script": s.hex()} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func quote(text string) string { return string(must(json.Marshal(text))) }

// says is a script whose result is one text block.
func says(text string) script {
	return script{Result: `{"content":[{"type":"text","text":` + quote(text) + `}]}`}
}

type verbatim struct {
	mcp.ResultBase
	json string
}

func (v *verbatim) MarshalJSON() ([]byte, error) { return json.RawMessage(v.json).MarshalJSON() }

// testServer is a Go SDK server that follows scripts, and writes what reaches it to a journal.
type testServer struct {
	*mcp.Server
	journal string
}

const (
	personSchema = `{"type":"object","required":["phone","email"],"additionalProperties":false,"properties":{` +
		`"phone":{"type":"integer","maximum":9007199254740993},"email":{"type":"string","format":"email","pattern":"^\\S+@\\S+$"}}}`
	routedSchema = `{"type":"object","properties":{"to":{"type":"string","x-mcp-header":"To"}}}`
	inboxURI     = "care://inbox/hanako@example.jp"
)

func newTestServer(journal string, versions ...string) *testServer {
	s := &testServer{journal: journal}
	s.Server = mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ServerOptions{
		Instructions: "Ask help@example.com.", PageSize: 2, SupportedProtocolVersions: versions,
		SubscribeHandler: func(_ context.Context, r *mcp.SubscribeRequest) error { return s.note("subscribed " + r.Params.URI) },
		UnsubscribeHandler: func(_ context.Context, r *mcp.UnsubscribeRequest) error {
			return s.note("unsubscribed " + r.Params.URI)
		},
		CompletionHandler: func(context.Context, *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{"Maria Souza"}}}, nil
		},
	})
	for _, name := range []string{"do", "message", "search"} {
		s.addTool(name, `{"type":"object"}`)
	}
	s.addTool("routed", routedSchema)
	s.AddTool(&mcp.Tool{Name: "person", InputSchema: json.RawMessage(personSchema), OutputSchema: json.RawMessage(personSchema)}, s.handle)
	read := func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "read"}}}, s.note("read " + r.Params.URI)
	}
	s.AddResource(&mcp.Resource{Name: "inbox", URI: inboxURI}, read)
	s.AddResourceTemplate(&mcp.ResourceTemplate{Name: "scripted", URITemplate: "script://{hex}"}, read)
	s.AddPrompt(&mcp.Prompt{Name: "greet"}, func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		content := &mcp.TextContent{Text: "Hello " + r.Params.Arguments["who"]}
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: content}}}, nil
	})
	s.AddReceivingMiddleware(s.followScripts)
	return s
}

func (s *testServer) addTool(name, schema string) {
	s.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(schema)}, s.handle)
}

func (s *testServer) handle(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}, s.note(r.Params.Name + " " + string(r.Params.Arguments))
}

func (s *testServer) note(line string) error {
	file, err := os.OpenFile(s.journal, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(line + "\n")
	return err
}

func (s *testServer) followScripts(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		var given struct {
			Script string
			Echo   json.RawMessage
		}
		switch params := request.GetParams().(type) {
		case *mcp.CallToolParamsRaw:
			_ = json.Unmarshal(params.Arguments, &given)
			if given.Echo != nil {
				return &verbatim{json: says(string(given.Echo)).Result}, nil
			}
			if params.RequestState != "" {
				return &verbatim{json: says("resumed with " + params.RequestState).Result}, nil
			}
		case *mcp.GetPromptParams:
			given.Script = params.Arguments["script"]
		case *mcp.ReadResourceParams:
			given.Script = strings.TrimPrefix(params.URI, "script://")
		}
		var todo script
		if decoded, err := hex.DecodeString(given.Script); err != nil || json.Unmarshal(decoded, &todo) != nil {
			return next(ctx, method, request)
		}
		return s.follow(ctx, request, todo)
	}
}

//nolint:staticcheck // Logging is deprecated, but the gateway relays it.
func (s *testServer) follow(ctx context.Context, request mcp.Request, todo script) (mcp.Result, error) {
	session := request.GetSession().(*mcp.ServerSession)
	if token := request.GetParams().GetMeta()["progressToken"]; todo.Progress != "" && token != nil {
		for step := range max(todo.Repeat, 1) {
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Message: todo.Progress, Progress: float64(step + 1)})
			time.Sleep(time.Duration(todo.Repeat) * 10 * time.Millisecond)
		}
	}
	if todo.Log != "" {
		_ = session.Log(ctx, &mcp.LoggingMessageParams{Level: "error", Data: json.RawMessage(todo.Log)})
	}
	fmt.Fprint(os.Stderr, todo.Stderr)
	fill := strings.NewReplacer("$ID", fmt.Sprint(request.GetID().Raw()), "$FILLER", strings.Repeat(todo.Filler, todo.Repeat))
	fmt.Print(fill.Replace(todo.Stdout))
	if todo.Error != nil {
		return nil, todo.Error
	}
	if todo.Result == "" {
		todo = says(s.act(ctx, session, todo.Act))
	}
	return &verbatim{json: fill.Replace(todo.Result)}, nil
}

func (s *testServer) act(ctx context.Context, session *mcp.ServerSession, act string) string {
	switch act {
	case "pid":
		return fmt.Sprint(os.Getpid())
	case "env":
		_ = s.note(strings.Join(os.Environ(), "\n"))
	case "crash":
		os.Exit(3)
	case "freeze":
		_ = s.note("freezing")
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		select {}
	case "wait":
		_ = s.note("waiting")
		<-ctx.Done()
		_ = s.note("cancelled")
	case "grow":
		s.addTool("grown", `{"type":"object"}`)
		s.AddPrompt(&mcp.Prompt{Name: "grown"}, nil)
		s.AddResource(&mcp.Resource{Name: "grown", URI: "care://grown"}, nil)
	case "touch":
		_ = s.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: inboxURI})
	case "roots":
		_, err := session.ListRoots(ctx, nil) //nolint:staticcheck // Deprecated, but servers still ask.
		return fmt.Sprint(err)
	case "spawn", "spawn-detached":
		// The server and its child ignore the polite ways to stop them.
		signal.Ignore(syscall.SIGTERM)
		sleeper := exec.Command("sleep", "60")
		sleeper.SysProcAttr = &syscall.SysProcAttr{Setsid: act == "spawn-detached"}
		if err := sleeper.Start(); err != nil {
			return err.Error()
		}
		_ = os.Setenv("LINGER", "1")
		return fmt.Sprint(os.Getppid(), os.Getpid(), sleeper.Process.Pid)
	}
	return "done"
}

// runTestServer is the command "test-server JOURNAL [REVISION...]".
func runTestServer() {
	if err := newTestServer(os.Args[1], os.Args[2:]...).Run(context.Background(), &mcp.StdioTransport{MaxLineLength: -1}); err != nil {
		log.Print(err)
	}
	if os.Getenv("LINGER") != "" {
		time.Sleep(time.Minute)
	}
}
