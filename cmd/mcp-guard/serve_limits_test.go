package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/redact"
)

func requestLine(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)
}

func TestServeLimitsRequestsInFlight(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", "serve", "--", "sh", "-c", smallestServer)
	for id := range 1025 {
		c.send(requestLine(id+1, "tools/call", `{"name":"never"}`))
	}
	r.has(c.next(), "1024 requests in flight")
	for id := range 2 {
		c.send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id+1))
	}
	id := 2000
	r.eventually("room for a call", func() bool {
		id++
		return strings.Contains(c.ask(requestLine(id, "tools/call", `{"name":"do"}`)), `"content":[]`)
	})
}

func TestServeLimitsSubscriptions(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", "serve", "--", "sh", "-c", smallestServer)
	ask := func(method string, n int) string {
		return c.ask(requestLine(1, method, fmt.Sprintf(`{"uri":"a:%d"}`, n)))
	}
	for n := range 1024 {
		r.has(ask("resources/subscribe", n), `"result"`)
	}
	r.has(ask("resources/subscribe", 1024), "too many subscriptions")
	ask("resources/unsubscribe", 0)
	r.has(ask("resources/subscribe", 1024), `"result"`)
}

func TestServeLimitsTheValuesThatItTakesApart(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", "serve", "--", "test-server", "journal")
	const values, refusal = 500_001, "more than 500000 values"
	crowd := script{Stdout: `{"jsonrpc":"2.0","id":$ID,"result":{"content":[$FILLER1]}}` + "\n", Filler: "1,", Repeat: values}
	r.has(c.ask(crowd.line()), refusal)
	r.has(c.ask(requestLine(1, "ping", `{"_meta":{"a":[`+strings.Repeat("1,", values)+`1]}}`)), `"id":1,"error"`, refusal)
	r.has(c.ask(script{}.line()), `"text":"done"`)
}

func TestServeRefusesAResultThatWouldOverfillTheVault(t *testing.T) {
	r := newRig(t)
	c := r.stdio(oldRevision, r.policy(twoServers)...)
	record := func(name string) script {
		return script{Result: `{"content":[],"structuredContent":{"name":"` + name + `$FILLER"}}`, Filler: "-", Repeat: redact.MaxValueBytes / 3}
	}
	r.has(c.do("care__do", record("Ann Lee")), "[[PII:NAME:1]]")
	r.has(c.do("care__do", record("Bo Ek")), "[[PII:NAME:2]]")
	refused := c.do("care__do", record("Cy Roe"))
	r.has(refused, `"isError":true`, "the vault is full")
	r.lacks(refused+r.evidence(), "Cy Roe")
	r.has(c.text("care__do", says(`{"name":"Di Fox"}`)), "[[PII:NAME:")
}
