package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
)

// Both ends speak MCP by hand, so that nearly all of the time is the gateway's.

const (
	mcpCalls   = 10
	mcpVersion = `"protocolVersion":"2025-06-18"`
)

// mcpClient starts a server, calls its tool several times, and prints the answers.
func mcpClient(args []string) {
	server := exec.Command(args[0], args[1:]...)
	server.Stderr = os.Stderr
	requests, answers := must(server.StdinPipe()), bufio.NewReaderSize(must(server.StdoutPipe()), 1<<20)
	check(server.Start())
	ask := func(id int, method, params string) {
		must(fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params))
		must(os.Stdout.Write(must(answers.ReadBytes('\n'))))
	}
	ask(1, "initialize", `{`+mcpVersion+`,"capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	must(fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	for call := range mcpCalls {
		ask(2+call, "tools/call", `{"name":"recall","arguments":{}}`)
	}
	check(requests.Close())
	check(server.Wait())
}

// mcpServer has one tool, which returns the text of a file.
func mcpServer(args []string) {
	replies := map[string]string{
		"initialize": `"result":{` + mcpVersion + `,"capabilities":{"tools":{}},"serverInfo":{"name":"bench","version":"1"}}`,
		"tools/list": `"result":{"tools":[{"name":"recall","inputSchema":{"type":"object"}}]}`,
		"tools/call": fmt.Sprintf(`"result":{"content":[{"type":"text","text":%s}]}`, quoted(string(must(os.ReadFile(args[0]))))),
	}
	for requests := json.NewDecoder(os.Stdin); requests.More(); {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		check(requests.Decode(&request))
		reply, known := replies[request.Method]
		if !known {
			reply = `"error":{"code":-32601,"message":"no such method"}`
		}
		if request.ID != nil {
			must(fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, reply))
		}
	}
}
