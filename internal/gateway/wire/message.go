package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// MaxMessage is the size of the largest message, in bytes, in either direction.
const MaxMessage = 32 << 20

// MaxValues bounds the values of a message outside a tool's arguments and structured content. The
// gateway takes the rest apart, at hundreds of bytes a value.
const MaxValues = 500_000

// Stateless is the first revision of MCP without initialize and sessions.
const Stateless = "2026-07-28"

// LogLevelKey is the key of _meta by which a request asks for logs.
const LogLevelKey = "io.modelcontextprotocol/logLevel"

// BadMessage is a message that cannot be read. It never quotes the message.
type BadMessage struct {
	// ID is valid if it could be made out, so that only one call need fail.
	ID     jsonrpc.ID
	Reason string
	// Stray is set for what makes no claim to be JSON-RPC, such as a banner on stdout.
	Stray bool
	// Malformed is set for what is not JSON.
	Malformed bool
}

func (e *BadMessage) Error() string { return "the message " + e.Reason }

// TooLarge describes a message past [MaxMessage], given whatever is left of its two ends.
func TooLarge(head, tail []byte) *BadMessage {
	return damaged(head, tail, fmt.Sprintf("is larger than %d MiB", MaxMessage>>20))
}

// edge is how much of either end of a bad message is searched for its id.
const edge = 256

// damaged looks for the id where the SDKs write it: before or after the one large member.
func damaged(head, tail []byte, reason string) *BadMessage {
	const id, plain = `"id"\s*:\s*(-?\d+|"[^"\\]*")\s*`, `"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"\s*`
	head, tail = head[:min(len(head), edge)], tail[max(0, len(tail)-edge):]
	version := []byte(`"jsonrpc"`)
	bad := &BadMessage{Reason: reason, Stray: !bytes.Contains(head, version) && !bytes.Contains(tail, version)}
	if bad.Stray {
		return bad
	}
	match := regexp.MustCompile(`^\s*\{\s*(?:` + plain + `,\s*)*` + id + `,`).FindSubmatch(head)
	if match == nil {
		match = regexp.MustCompile(`,\s*` + id + `(?:,\s*` + plain + `)*\}\s*$`).FindSubmatch(tail)
	}
	if match != nil {
		bad.ID = ID(&Node{Raw: match[1]})
	}
	return bad
}

// ID reads a request id. It is not valid unless the node is a string or an integer.
func ID(node *Node) (id jsonrpc.ID) {
	if node.Is('"') {
		id, _ = jsonrpc.MakeID(node.Text())
	} else if node != nil {
		id, _ = jsonrpc.MakeID(json.Number(node.Raw))
	}
	return id
}

// IDNode writes a request id, or null for one that is not valid.
func IDNode(id jsonrpc.ID) *Node {
	switch value := id.Raw().(type) {
	case string:
		return String(value)
	case int64:
		return Raw(strconv.FormatInt(value, 10))
	}
	return Raw("null")
}

// crowded reports whether a message is past [MaxValues]. It builds no nodes to find that out.
func crowded(message []byte) bool {
	if len(message) <= MaxValues {
		return false
	}
	values := CountValues(message)
	for _, body := range items(message) {
		if values <= MaxValues {
			break
		}
		for key, value := range items(body) {
			if name := unquote(key); name == "arguments" || name == "structuredContent" {
				values -= CountValues(value)
			}
		}
	}
	return values > MaxValues
}

// Decode reads a message. Its parts are valid JSON, and point into data. The error is a [*BadMessage].
func Decode(data []byte) (jsonrpc.Message, error) {
	message, err := Parse(data)
	switch {
	case err != nil:
		bad := damaged(data, data, "is not valid JSON, or is nested too deeply")
		bad.Malformed = true
		return nil, bad
	case message.Is('['):
		return nil, &BadMessage{Reason: "is a batch; send one message at a time", Stray: true}
	case crowded(message.Raw):
		return nil, damaged(data, data, fmt.Sprintf("has more than %d values outside its arguments or structured content", MaxValues))
	}
	id := ID(message.Get("id"))
	if message.Get("jsonrpc").Text() != "2.0" {
		return nil, &BadMessage{ID: id, Reason: `lacks "jsonrpc":"2.0"`, Stray: true}
	}
	if method := message.Get("method"); method.Is('"') {
		return &jsonrpc.Request{ID: id, Method: method.Text(), Params: message.Get("params").Bytes()}, nil
	}
	if failure := message.Get("error"); !failure.IsNull() {
		code, err := strconv.ParseInt(string(failure.Get("code").Bytes()), 10, 64)
		if err != nil {
			code = jsonrpc.CodeInternalError
		}
		return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{
			Code: code, Message: cmp.Or(failure.Get("message"), failure).Text(), Data: failure.Get("data").Bytes(),
		}}, nil
	}
	if result := message.Get("result"); result != nil {
		return &jsonrpc.Response{ID: id, Result: result.Raw}, nil
	}
	return nil, &BadMessage{ID: id, Reason: "has neither a method nor a result"}
}

// Encode writes a message as one line.
func Encode(message jsonrpc.Message) []byte {
	out := Object().Set("jsonrpc", Raw(`"2.0"`))
	switch message := message.(type) {
	case *jsonrpc.Request:
		if message.IsCall() {
			out.Set("id", IDNode(message.ID))
		}
		out.Set("method", String(message.Method))
		if len(message.Params) > 0 {
			out.Set("params", &Node{Raw: message.Params})
		}
	case *jsonrpc.Response:
		out.Set("id", IDNode(message.ID))
		if message.Error == nil {
			out.Set("result", &Node{Raw: message.Result})
		} else {
			out.Set("error", errorNode(message.Error))
		}
	}
	return append(OneLine(out.Bytes()), '\n')
}

// OneLine removes the line breaks of valid JSON, where they can only be white space.
func OneLine(doc []byte) []byte {
	for _, lineBreak := range []byte("\r\n") {
		if bytes.IndexByte(doc, lineBreak) >= 0 {
			doc = bytes.ReplaceAll(doc, []byte{lineBreak}, nil)
		}
	}
	return doc
}

func errorNode(err error) *Node {
	failure := &jsonrpc.Error{Code: jsonrpc.CodeInternalError}
	errors.As(err, &failure)
	node := Object().Set("code", Raw(strconv.FormatInt(failure.Code, 10))).Set("message", String(err.Error()))
	if len(failure.Data) > 0 {
		node.Set("data", &Node{Raw: failure.Data})
	}
	return node
}
