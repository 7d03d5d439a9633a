package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var soak = flag.Duration("soak", time.Second, "how long the 50 sessions of TestServeSoak run")

// send makes one request as alice, with the given headers set or replaced. It returns the status
// line with the body, and the session id.
func (r *rig) send(method, body string, headers ...string) (answer, session string) {
	request := must(http.NewRequest(method, r.url, strings.NewReader(body)))
	defaults := []string{"Authorization", "Bearer " + tokenOf("alice"), "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}
	for pair := range slices.Chunk(append(defaults, headers...), 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	return response.Status + " " + string(must(io.ReadAll(response.Body))), response.Header.Get("Mcp-Session-Id")
}

func (r *rig) post(body string, headers ...string) string {
	answer, _ := r.send(http.MethodPost, body, headers...)
	return answer
}

func TestServeGuardsItsPort(t *testing.T) {
	r := newRig(t)
	r.env = append(r.env, "COPY=Bearer "+tokenOf("bob"), "MEMSWEEP_KEY=own", "OTHER_TOKEN=for-the-other-server", "PLAIN=inherited")
	r.listen(r.policy("servers: {other: {command: [test-server, other], env: {T: '${OTHER_TOKEN}'}}}", "--", "test-server", "journal")...)
	r.has(r.url, "http://127.0.0.1:")
	r.has(r.post(initializeLine, "Authorization", ""), "401")
	r.has(r.post(initializeLine, "Authorization", "Bearer "+tokenOf("carol")), "401")
	r.has(r.post(initializeLine, "Origin", "https://example.com"), "403")
	r.has(r.post(initializeLine, "Accept", ""), "200")
	r.has(r.post(initializeLine, "Origin", "null"), "403")
	r.has(r.post(initializeLine, "Host", "example.com", "Origin", "http://example.com"), "403")
	r.has(r.post(`"`+strings.Repeat("a", 32<<20)), "413", "larger than 32 MiB")

	_, id := r.send(http.MethodPost, initializeLine)
	pretty := strings.ReplaceAll(callLine("default__message", `{"a":1,"b":2}`), ",", ",\r\n")
	r.has(r.post(pretty, "Mcp-Session-Id", id), "200", "done")
	r.has(r.post(pretty, "Mcp-Session-Id", id, "Authorization", "Bearer "+tokenOf("bob")), "404")
	answer, _ := r.send(http.MethodGet, "", "Mcp-Session-Id", id, "Origin", "https://example.com")
	r.has(answer, "403")
	answer, _ = r.send(http.MethodDelete, "", "Mcp-Session-Id", id)
	r.has(answer+r.post(pretty, "Mcp-Session-Id", id), "204", "404")

	modern := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + r.secret() + `","_meta":{` +
		`"io.modelcontextprotocol/protocolVersion":"` + newRevision + `","io.modelcontextprotocol/clientCapabilities":{}}}}`
	answer = r.post(modern, "Mcp-Protocol-Version", newRevision, "Mcp-Method", "tools/call", "Mcp-Name", "default__do")
	r.has(answer, "400", "-32020")
	r.noLeak(answer + r.post(`{"a":`+r.secret()))

	c := r.dial(oldRevision, "alice")
	c.do("default__do", script{Act: "env"})
	c.do("other__do", script{Act: "env"})
	r.has(r.read("journal"), "PLAIN=inherited")
	r.has(r.read("other"), "T=for-the-other-server")
	r.lacks(r.read("journal"), tokenOf("alice"), tokenOf("bob"), "MEMSWEEP_KEY", "for-the-other-server")
}

func TestServeKeepsSessionsApart(t *testing.T) {
	r := newRig(t)
	r.listen(r.policy(twoServers)...)
	clients := []*client{r.dial(oldRevision, "alice"), r.dial(oldRevision, "alice"), r.dial(newRevision, "alice"), r.dial(newRevision, "bob")}
	for i, owner := range clients {
		owner.wantLogs()
		arguments := owner.text("care__do", says(`{"name":"Ana Lima"}`))
		for j, c := range clients {
			if refused := strings.Contains(c.call("mail__message", arguments), `"isError":true`); refused == (i == j) {
				t.Errorf("session %d with a placeholder of session %d: refused is %t", j, i, refused)
			}
		}
	}
	// A log cannot be told to be anyone's once a server has served several sessions.
	clients[0].do("care__do", script{Log: `"whose"`})
	clients[0].do("care__do", script{Progress: "mine"})
	r.await(r.notices.String, "notifications/progress")
	r.lacks(r.notices.String(), "whose")
}

func TestServeExpiresIdleSessions(t *testing.T) {
	r := newRig(t)
	r.listen(r.policy(twoServers, "--session-timeout", "1500ms")...)
	modern := r.dial(newRevision, "bob")
	arguments := modern.text("care__do", says(`{"name":"Ana Lima"}`))
	var old string
	r.eventually("a call before the session expires", func() bool {
		_, old = r.send(http.MethodPost, initializeLine)
		return strings.Contains(r.post(callLine("care__do", `{}`), "Mcp-Session-Id", old), "done")
	})
	r.eventually("the end of every job", func() bool {
		events := r.evidence()
		return strings.Count(events, `"job.end"`) == strings.Count(events, `"job.start"`)
	})
	r.has(r.post(callLine("mail__message", `{}`), "Mcp-Session-Id", old), "404")
	r.has(modern.call("mail__message", arguments), `"isError":true`)
	r.lacks(r.read("mail"), "Ana Lima")
}

func TestServeLimitsEachCallersSessions(t *testing.T) {
	r := newRig(t)
	r.listen("--", "test-server", "journal")
	r.has(r.post(callLine("do", `{}`)), "400", "send initialize first")
	var last string
	for range 1000 {
		if _, last = r.send(http.MethodPost, initializeLine); last == "" {
			t.Fatal("a session below the limit was refused")
		}
	}
	r.has(r.post(initializeLine), "429")
	r.has(r.post(initializeLine, "Authorization", "Bearer "+tokenOf("bob")), "200")
	r.send(http.MethodDelete, "", "Mcp-Session-Id", last)
	r.has(r.post(initializeLine), "200")
}

// TestServeSoak runs 50 sessions at a time. Each masks a person of its own, has it restored, tries
// another session's placeholder, and now and then gives way to a new session.
func TestServeSoak(t *testing.T) {
	r := newRig(t)
	r.listen(r.policy(twoServers)...)
	type offer struct {
		owner     *client
		arguments string
	}
	var latest atomic.Pointer[offer]
	var rounds atomic.Int64
	var workers sync.WaitGroup
	end := time.Now().Add(*soak)
	for worker := range 50 {
		c := r.dial(oldRevision, "alice")
		workers.Go(func() {
			defer func() { c.Close() }()
			for round := 0; !t.Failed() && (round < 2 || time.Now().Before(end)); round++ {
				if round%20 == worker%20 {
					c.Close()
					c = r.dial(oldRevision, "bob")
				}
				person := fmt.Sprintf("Person W%dR%d", worker, round)
				arguments := c.text("care__do", says(`{"name":"`+person+`"}`))
				r.lacks(arguments, "Person")
				// The tool echoes what it was given, which must mask to the same placeholder again.
				if echo := c.echo("mail__do", arguments); echo != arguments {
					t.Errorf("%s came back as %s", arguments, echo)
				}
				if other := latest.Swap(&offer{c, arguments}); other != nil && other.owner != c {
					r.has(c.echo("mail__do", other.arguments), "validation_failed")
				}
				rounds.Add(1)
			}
		})
	}
	var residentKB []int
	for range 4 {
		time.Sleep(*soak / 4)
		residentKB = append(residentKB, must(strconv.Atoi(strings.TrimSpace(r.run("ps", "-o", "rss=", "-p", strconv.Itoa(r.gateway.Process.Pid))))))
	}
	workers.Wait()
	t.Logf("%d rounds; resident KB after each quarter: %v", rounds.Load(), residentKB)
	// A short run ends before the heap has reached its working size.
	if *soak >= time.Minute && residentKB[3] > residentKB[1]*5/4 {
		t.Errorf("memory does not level off: %v KB", residentKB)
	}
	r.lacks(r.evidence(), "Person W")
}

// echo has a tool return the object's members as it received them.
func (c *client) echo(tool, object string) string {
	arguments := json.RawMessage(`{"echo":` + object + `}`)
	result, err := c.CallTool(c.rig.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "error " + err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}
