package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestServeRestartsAServerThatCrashes(t *testing.T) {
	r := newRig(t)
	c := r.stdio(oldRevision, r.policy(twoServers)...)
	if err := c.Subscribe(t.Context(), &mcp.SubscribeParams{URI: must(c.ListResources(t.Context(), nil)).Resources[0].URI}); err != nil {
		t.Fatal(err)
	}
	pid, bystander := script{Act: "pid"}, c.text("mail__do", script{Act: "pid"})
	before := c.text("care__do", pid)
	r.has(c.do("care__do", script{Act: "crash", Stderr: "last words"}), `"isError":true`, "server care exited with status 3")
	if after := c.text("care__do", pid); after == before || strings.Contains(after, "error") || c.text("mail__do", pid) != bystander {
		t.Errorf("the server was %s and is %s", before, after)
	}
	r.await(r.stderr.String, "care: last words")
	r.eventually("a second subscription", func() bool { return strings.Count(r.read("care"), "subscribed "+inboxURI) == 2 })
}

func TestServeRestartsAServerThatHangs(t *testing.T) {
	t.Parallel()
	for name, hang := range map[string]func(*client){
		"timeout": func(c *client) {
			c.rig.has(c.do("do", script{Act: "freeze"}), `"isError":true`, "did not answer for 1s")
		},
		"client gives up": func(c *client) {
			ctx, cancel := context.WithCancel(c.rig.Context())
			defer cancel()
			go func() {
				_, _ = c.CallTool(ctx, &mcp.CallToolParams{Name: "do", Arguments: script{Act: "freeze"}.arguments()})
			}()
			c.rig.awaitIn("journal", "freezing")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c := r.stdio(oldRevision, "--timeout", "1s", "--", "test-server", "journal")
			hang(c)
			r.await(r.stderr.String, "server default has stopped answering")
			r.eventually("an answer", func() bool { return c.text("do", script{}) == "done" })
		})
	}
}

func TestServeWaitsWhileThereIsProgress(t *testing.T) {
	r := newRig(t)
	c := r.stdio(oldRevision, "--timeout", "2s", "--", "test-server", "journal")
	r.has(c.do("do", script{Progress: "step", Repeat: 15}), `"text":"done"`)
}

func TestServeSurvivesARemoteServersTroubles(t *testing.T) {
	r := newRig(t)
	var handler atomic.Pointer[http.Handler]
	use := func(h http.Handler) { handler.Store(&h) }
	use(r.remoteHandler("journal", oldRevision))
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) { (*handler.Load()).ServeHTTP(w, q) }))
	t.Cleanup(remote.Close)
	elsewhere := r.remote("elsewhere", oldRevision)
	c := r.stdio(oldRevision, r.policy("servers: {notes: {url: '"+remote.URL+"/?key="+r.fakes.Expand("«A30»")+"'}}")...)
	for want, trouble := range map[string]http.HandlerFunc{
		"HTTP 502": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusBadGateway) },
		"HTTP 401": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusUnauthorized) },
		"another host": func(w http.ResponseWriter, q *http.Request) {
			http.Redirect(w, q, elsewhere.URL, http.StatusTemporaryRedirect)
		},
		"be reached": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		use(trouble)
		answer := c.call("message", `{}`)
		r.has(answer, `"isError":true`, want)
		r.noLeak(answer)
	}
	r.lacks(r.read("elsewhere"), "POST")
	use(r.remoteHandler("restarted", oldRevision))
	r.has(c.call("message", `{}`), `"text":"done"`)
}

func TestServeRefusesBadMessagesAndGoesOn(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", "serve", "--", "test-server", "journal")
	const limit = 32 << 20
	for _, test := range [][2]string{
		{`not JSON`, `"code":-32700,"message":"the message is not valid JSON`},
		{`{"id":9,"method":"ping"}`, `"id":9,"error":{"code":-32600`},
		{script{Stdout: `{"jsonrpc":"2.0","id":$ID,"error":{"code":-32601,"message":"no such tool"}}` + "\n"}.line(), `"code":-32601,"message":"no such tool"`},
		{script{Stdout: `{"jsonrpc":"2.0","id":$ID,"error":"plain words"}` + "\n"}.line(), `"message":"plain words"`},
		{`[` + callLine("do", `{}`) + `]`, "is a batch"},
		{callLine("do", strings.Repeat("[", 1001)+strings.Repeat("]", 1001)), "deeper than 1000"},
		{callLine("do", strings.Repeat("[", 1<<20)), `"id":1,"error"`},
		{callLine("do", `"`+strings.Repeat("a", limit)+`"`), `"id":1,"error":{"code":-32600,"message":"the message is larger than 32 MiB"`},
		{script{Stdout: "Server ready\n{\"level\":\"info\"}\n"}.line(), `"text":"done"`},
		{script{Stdout: `{"jsonrpc":"2.0","id":$ID,"result":{"a":NaN}}` + "\n"}.line(), "not valid JSON"},
		{script{Stdout: `{"jsonrpc":"2.0","id":$ID,"result":"text"}` + "\n"}.line(), "not a JSON object"},
		{script{Stdout: `{"result":{"a":"$FILLER"},"jsonrpc":"2.0","id":$ID}` + "\n", Filler: "a", Repeat: limit}.line(), "larger than 32 MiB"},
	} {
		r.has(c.ask(test[0]), test[1])
		r.has(c.ask(script{}.line()), `"text":"done"`)
	}
}

// smallestServer is a server as people write one by hand. It ignores what it does not know, and the tool "never".
const smallestServer = `while read -r line; do
	id=${line#*'"id":'}
	case $line in
	*'"initialize"'*) result='{"capabilities":{"tools":true,"resources":{"subscribe":true}}}' ;;
	*tools/list*) echo listed >>journal; result='{"tools":[]}' ;;
	*never*) continue ;;
	*subscribe*) result='{}' ;;
	*tools/call*) result='{"content":[]}' ;;
	*) continue ;;
	esac
	echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%,*},\"result\":$result}"
done`

func TestServeBearsWithTheSmallestServer(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", "serve", "--timeout", "2s", "--", "sh", "-c", smallestServer)
	r.has(c.ask(callLine("never", `{}`)), "did not answer")
	r.awaitIn("journal", "listed\nlisted")
	r.has(c.ask(callLine("do", `{}`)), `"result":{"content":[]}`)
	r.lacks(r.stderr.String(), "stopped answering")
}

func TestServeAnswersWhatAClosedInputLeavesOpen(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", "serve", "--", "sh", "-c", smallestServer)
	c.send(callLine("never", `{}`))
	c.in.Close()
	r.has(c.next(), `"id":1,"error"`, "the input was closed")
}

func TestServeHidesConfiguredCredentialsInErrors(t *testing.T) {
	r := newRig(t)
	given := r.fakes.Expand("«A24»")
	c := r.stdio(oldRevision, r.policy("servers: {care: {command: [test-server, journal], env: {API_KEY: "+given+"}}}")...)
	r.lacks(c.do("do", script{Error: &jsonrpc.Error{Code: 1, Message: given, Data: []byte(`{"sent":"` + given + `"}`)}}), given)
}

func TestServeLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*client){
		"SIGKILL": func(c *client) { _ = c.rig.gateway.Process.Kill() },
		"SIGTERM": func(c *client) { _ = c.rig.gateway.Process.Signal(syscall.SIGTERM) },
		"EOF":     func(c *client) { c.Close() },
		"crash":   func(c *client) { c.do("do", script{Act: "crash"}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c := r.stdio(oldRevision, "--", "test-server", "journal")
			pids := c.text("do", script{Act: "spawn"})
			if runtime.GOOS == "linux" {
				pids += " " + c.text("do", script{Act: "spawn-detached"})
			}
			running := func() int {
				states, _ := exec.Command("ps", "-o", "stat=", "-p", strings.ReplaceAll(pids, " ", ",")).Output()
				return strings.Count(string(states), "\n") - strings.Count(string(states), "Z")
			}
			if running() < 3 {
				t.Fatalf("the processes %s are not running", pids)
			}
			end(c)
			r.eventually("the end of "+pids, func() bool { return running() == 0 || pause() })
		})
	}
}
