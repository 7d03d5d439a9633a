package main

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// runCannedServer is the command "canned-server FILE". It answers every tool call with the file,
// and does so little that a benchmark sees the gateway alone.
func runCannedServer() {
	canned, lines := must(os.ReadFile(os.Args[1])), wire.NewLines(os.Stdin)
	for {
		message, err := lines.Next()
		if err != nil {
			return
		}
		if request := message.(*jsonrpc.Request); request.IsCall() {
			result := canned
			if request.Method != "tools/call" {
				result = []byte(`{"protocolVersion":"` + oldRevision + `","capabilities":{"tools":{}},"tools":[{"name":"do","inputSchema":{}}]}`)
			}
			os.Stdout.Write(wire.Encode(&jsonrpc.Response{ID: request.ID, Result: result}))
		}
	}
}

const smallArguments = `{"content":"The deploy runs on Tuesdays after the backup.","tags":["ops","schedule"]}`

// reportAdded alternates calls with and without the gateway. Its ns/op is the median of the time
// that the gateway adds.
func reportAdded(b *testing.B, size int, guarded, direct func() string) {
	timed := func(call func() string) time.Duration {
		start := time.Now()
		answer := call()
		elapsed := time.Since(start)
		if len(answer) < size/2 || strings.Contains(answer, `"isError"`) || strings.Contains(answer, `"error"`) {
			b.Fatalf("the call failed: %.300s", answer)
		}
		return elapsed
	}
	var added []time.Duration
	for b.Loop() {
		added = append(added, timed(guarded)-timed(direct))
	}
	slices.Sort(added)
	b.ReportMetric(float64(added[len(added)/2]), "ns/op")
}

func benchmarkServe(b *testing.B, result string) {
	for _, guards := range [][2]string{{"secrets", ""}, {"personal", "data: {redact: {fields: ['@personal']}}"}} {
		b.Run(guards[0], func(b *testing.B) {
			r := newRig(b)
			r.write("result.json", result)
			direct := r.lines("canned-server", "result.json")
			guarded := r.lines("mcp-guard", append([]string{"serve"}, r.policy(guards[1], "--", "canned-server", "result.json")...)...)
			line := callLine("do", smallArguments)
			reportAdded(b, len(result), func() string { return guarded.ask(line) }, func() string { return direct.ask(line) })
			b.StopTimer()
			if err := os.RemoveAll(r.path(".local")); err != nil {
				b.Error(err)
			}
		})
	}
}

func BenchmarkServeSmallCall(b *testing.B) { benchmarkServe(b, says("Stored as memory 12.").Result) }

// BenchmarkServeSmallCallOverHTTP compares with a direct call over stdio, so all the cost of HTTP counts as added.
func BenchmarkServeSmallCallOverHTTP(b *testing.B) {
	r := newRig(b)
	result, line := says("Stored as memory 12.").Result, callLine("do", smallArguments)
	r.write("result.json", result)
	direct := r.lines("canned-server", "result.json")
	r.listen("--", "canned-server", "result.json")
	_, id := r.send(http.MethodPost, initializeLine)
	reportAdded(b, len(result), func() string { return r.post(line, "Mcp-Session-Id", id) }, func() string { return direct.ask(line) })
}

func BenchmarkServe5MB(b *testing.B) {
	const size = 5_000_000
	const sentence = "The nightly job copies the \"orders\" table to the warehouse, then waits for the checks to pass.\n"
	prose := strings.Repeat(sentence, size/len(sentence))
	var rows strings.Builder
	for i := 0; rows.Len() < size; i++ {
		fmt.Fprintf(&rows, `{"id":%d,"name":"Person %d","email":"p%[2]d@example.com","note":"prefers the morning slot"},`, i, i%5000)
	}
	image := base64.StdEncoding.EncodeToString([]byte(prose[:size*3/4]))
	for _, kind := range [][2]string{
		{"prose", says(prose).Result},
		{"rows", `{"content":[],"structuredContent":{"rows":[` + strings.TrimSuffix(rows.String(), ",") + `]}}`},
		{"image", `{"content":[{"type":"image","mimeType":"image/png","data":"` + image + `"}]}`},
	} {
		b.Run(kind[0], func(b *testing.B) { benchmarkServe(b, kind[1]) })
	}
}
