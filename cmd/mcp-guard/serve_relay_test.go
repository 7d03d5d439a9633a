package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestServeRelaysBetweenTransportsAndRevisions(t *testing.T) {
	t.Parallel()
	type side struct{ transport, revision string }
	sides := []side{{"stdio", oldRevision}, {"stdio", newRevision}, {"http", oldRevision}, {"http", newRevision}}
	pairs := [][2]side{{{"stdio", "2024-11-05"}, {"http", "2025-03-26"}}, {{"http", "2025-06-18"}, {"stdio", "2024-11-05"}}}
	for _, front := range sides {
		for _, back := range sides {
			pairs = append(pairs, [2]side{front, back})
		}
	}
	for _, pair := range pairs {
		t.Run(fmt.Sprint(pair), func(t *testing.T) {
			r, front, back := newRig(t), pair[0], pair[1]
			server := "command: [test-server, journal, '" + back.revision + "']"
			if back.transport == "http" {
				server = "url: '" + r.remote("journal", back.revision).URL + "'"
			}
			flags := r.policy("servers: {care: {" + server + "}}")
			if front.transport == "stdio" {
				exerciseEveryMethod(r.stdio(front.revision, flags...))
			} else {
				r.listen(flags...)
				exerciseEveryMethod(r.dial(front.revision, "alice"))
			}
		})
	}
}

func exerciseEveryMethod(c *client) {
	r, ctx := c.rig, c.rig.Context()
	r.has(c.InitializeResult().Instructions, "Ask help@example.com.")
	r.has(shown(c.ListTools(ctx, nil)), `"do"`, `"message"`, `"person"`, `"routed"`, `"search"`)
	r.has(c.call("routed", `{"to":" 花子","n":9007199254740993}`), "done")
	r.has(r.read("journal"), `routed {"to":" 花子","n":9007199254740993}`)
	r.has(c.call("nothing", `{}`), `"code":-32602`)

	r.has(c.call("message", `{"text":"`+r.secret()+`"}`), `"isError":true`, "secret_content_rejected: text")
	large := says("$FILLER" + r.secret())
	large.Filler, large.Repeat = "word ", 40_000
	if c.text("do", large) != strings.Repeat(large.Filler, large.Repeat)+"[[SECRET:GITHUB_TOKEN]]" {
		r.Error("a large result did not arrive whole")
	}
	c.wantLogs()
	todo := says("token " + r.secret())
	todo.Progress, todo.Log = "using "+r.secret(), `{"with":"`+r.secret()+`"}`
	r.has(c.do("do", todo), "token [[SECRET:GITHUB_TOKEN]]")
	r.await(r.notices.String, `"progressToken":"mine","message":"using [[SECRET:GITHUB_TOKEN]]"`)
	r.await(r.notices.String, `{"with":"[[SECRET:GITHUB_TOKEN]]"}`)

	r.has(shown(c.ListPrompts(ctx, nil)), `"greet"`)
	r.has(shown(c.GetPrompt(ctx, &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"who": "you"}})), "Hello you")
	r.has(shown(c.Complete(ctx, completion("greet", "who", "M"))), "Maria Souza")
	r.has(shown(c.ListResources(ctx, nil)), inboxURI)
	r.has(shown(c.ListResourceTemplates(ctx, nil)), "script://{hex}")
	r.has(shown(c.ReadResource(ctx, &mcp.ReadResourceParams{URI: inboxURI})), `"text":"read"`)

	if err := c.Subscribe(ctx, &mcp.SubscribeParams{URI: inboxURI}); err != nil {
		r.Fatal(err)
	}
	r.awaitIn("journal", "subscribed "+inboxURI)
	// Streams open in the background, so the cause is repeated until its notice comes.
	for act, notices := range map[string][]string{"touch": {"resources/updated"}, "grow": {"tools/list_changed", "prompts/list_changed", "resources/list_changed"}} {
		for _, notice := range notices {
			r.eventually(notice, func() bool {
				return strings.Contains(r.notices.String(), notice) || c.text("do", script{Act: act}) != "done" || pause()
			})
			r.has(r.notices.String(), notice)
		}
	}
	r.has(shown(c.ListTools(ctx, nil)), `"grown"`)
	if err := c.Unsubscribe(ctx, &mcp.UnsubscribeParams{URI: inboxURI}); err != nil {
		r.Fatal(err)
	}
	r.awaitIn("journal", "unsubscribed "+inboxURI)

	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = c.CallTool(waiting, &mcp.CallToolParams{Name: "do", Arguments: script{Act: "wait"}.arguments()})
	}()
	r.awaitIn("journal", "waiting")
	cancel()
	r.awaitIn("journal", "cancelled")
	r.noLeak(r.read("journal"))
	r.lacks(r.read("journal"), tokenOf("alice"))
}

// pause outlasts the SDK's delay of change notices, which each further change would renew.
func pause() bool {
	time.Sleep(40 * time.Millisecond)
	return false
}

func completion(prompt, argument, value string) *mcp.CompleteParams {
	return &mcp.CompleteParams{
		Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: prompt},
		Argument: mcp.CompleteParamsArgument{Name: argument, Value: value},
	}
}

func TestServePassesUnguardedContentExactly(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", "serve", "--", "sh", "-c", `tee "${WIRE:-wire}" | test-server journal`)
	const odd = `{"z":9007199254740993,"a":[1.0,1e400,-0,0.10000000000000000001],"z":"\u00e9\/<&>\ud800","mail":"a@example.com"}`
	result := `{"structuredContent":` + odd + `,"content":[{"text":"[[PII:NAME:1]]","type":"text","new":` + odd +
		`,"annotations":{"priority":0.50}},{"type":"image","data":"AAAA","mimeType":"image/png"}],"_meta":{"x/y":` + odd + `},"later":` + odd + `}`
	if got, want := c.ask(script{Result: result}.line()), `{"jsonrpc":"2.0","id":1,"result":`+result+`}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	r.has(c.ask(`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"message","arguments":`+odd+
		`,"_meta":{"trace":9007199254740993,"io.modelcontextprotocol/related-task":{"taskId":"t"}}}}`), `"id":"a"`, "done")
	r.awaitIn("wire", `"arguments":`+odd+`,"_meta":{"trace":9007199254740993}}`)

	progress := c.ask(`{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"do","arguments":{"script":"` +
		script{Progress: "half"}.hex() + `"},"_meta":{"progressToken":9007199254740995}}}`)
	r.has(progress, `"progressToken":9007199254740995`)
	r.has(c.next(), `"id":9007199254740993`)
	r.has(c.ask(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`), `"inputSchema":`+personSchema)
}

func TestServeJoinsSeveralServers(t *testing.T) {
	r := newRig(t)
	notes := r.remote("notes", newRevision)
	c := r.stdio(newRevision, r.policy("servers: {notes: {url: '"+notes.URL+"'}, broken: {command: ['false']}}", "--", "test-server", "default")...)
	ctx := t.Context()
	r.has(c.InitializeResult().Instructions, "default__*", "notes__*")
	r.has(shown(c.ListTools(ctx, nil)), `"default__do"`, `"notes__do"`, `"cacheScope":"private"`, `"ttlMs":0`)
	r.has(c.call("notes__message", `{"n":1}`)+c.call("default__message", `{"n":2}`), "done")
	r.has(r.read("notes"), `message {"n":1}`)
	r.lacks(r.read("default"), `{"n":1}`)
	r.has(c.call("message", `{}`), "unknown tool")
	r.has(c.call("broken__do", `{}`), `"isError":true`, "server broken exited with status 1")
	r.has(shown(c.GetPrompt(ctx, &mcp.GetPromptParams{Name: "notes__greet"})), "Hello")
	r.has(shown(c.Complete(ctx, completion("notes__greet", "who", ""))), "Maria Souza")

	// Both servers use the same URIs, and the client has not listed them yet.
	r.has(shown(c.ReadResource(ctx, &mcp.ReadResourceParams{URI: "notes+" + inboxURI})), `"uri":"notes+`+inboxURI)
	r.has(shown(c.ReadResource(ctx, &mcp.ReadResourceParams{URI: "notes+script://x"})), `"text":"read"`)
	r.has(r.read("notes"), "read "+inboxURI, "read script://x")
	r.lacks(r.read("default"), "read ")
	r.has(shown(c.ReadResource(ctx, &mcp.ReadResourceParams{URI: "other://x"})), "no server lists this resource")
}

func TestServeReadsEveryPageAndSkipsBadTools(t *testing.T) {
	r := newRig(t)
	server := newTestServer(r.path("journal"))
	var many []string
	for i := range 1500 {
		many = append(many, fmt.Sprintf(`{"name":"t%d","inputSchema":{"type":"object"}}`, i))
	}
	pages := []string{
		`{"tools":[{"name":"bare"},7,{"inputSchema":{}},` + many[0] + `],"nextCursor":""}`,
		`{"tools":[` + strings.Join(many[1:], ",") + `]}`,
	}
	var asked atomic.Int32
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			switch method {
			case "tools/list":
				return &verbatim{json: pages[(asked.Add(1)+1)%2]}, nil
			case "resources/list":
				return &verbatim{json: `{"resources":[{"name":"once","uri":"a:b"}],"nextCursor":""}`}, nil
			case "prompts/list":
				return &verbatim{json: `{"prompts":[{"name":"a"}],"nextCursor":"again"}`}, nil
			}
			return next(ctx, method, request)
		}
	})
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server.Server }, &mcp.StreamableHTTPOptions{JSONResponse: true}))
	t.Cleanup(remote.Close)
	c := r.stdio(oldRevision, r.policy("servers: {care: {url: '"+remote.URL+"'}}")...)
	count := 0
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil || tool.Name != fmt.Sprint("t", count) {
			t.Fatalf("tool %d is %v, %v", count, tool, err)
		}
		count++
	}
	if count != len(many) {
		t.Errorf("got %d tools", count)
	}
	if resources := must(c.ListResources(t.Context(), nil)).Resources; len(resources) != 1 {
		t.Errorf("got %d resources", len(resources))
	}
	r.await(r.stderr.String, `leaves out "bare" of server care: it has no input schema`)
	r.has(shown(c.ListTools(t.Context(), &mcp.ListToolsParams{Cursor: "x"})), "cursor is not valid")
	r.has(shown(c.ListPrompts(t.Context(), nil)), "run in a circle")
}
