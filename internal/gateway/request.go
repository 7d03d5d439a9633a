package gateway

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// exactMeta is the key under which a request's _meta passes through the SDK a second time, as a
// string, since the SDK rounds the numbers of the original.
const exactMeta = "memsweep/exact"

// admit readies a client's request for the SDK. It refuses what the SDK would fail to decode,
// since the SDK's error quotes the parameters.
func admit(request *jsonrpc.Request) *jsonrpc.Error {
	if len(request.Params) == 0 {
		return nil
	}
	refuse := func(reason string) *jsonrpc.Error {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the parameters were refused: " + reason}
	}
	if err := checkDepth(request.Params); err != nil {
		return refuse(err.Error())
	}
	params := &wire.Node{Raw: request.Params}
	if params.Get("inputResponses") != nil || params.Get("requestState") != nil {
		return refuse("the gateway asked for no further input")
	}
	probe := params
	if request.Method == "tools/call" {
		probe = params.Clone()
		probe.Delete("arguments") // The SDK leaves them raw.
	}
	if json.Unmarshal(probe.Bytes(), paramsOf(request.Method)) != nil || !params.Is('{') && !params.IsNull() {
		return refuse("they do not have the types that the method takes")
	}
	meta := params.Get("_meta")
	if !request.IsCall() || !slices.ContainsFunc(meta.Split(1), func(m *wire.Node) bool { return !isReserved(m.Name) }) {
		return nil
	}
	meta.Set(exactMeta, wire.String(string(meta.Raw)))
	request.Params = params.Bytes()
	return nil
}

func checkDepth(params []byte) error {
	if wire.CountValues(params) < jsonwalk.MaxDepth {
		return nil
	}
	// The brackets stand for the message around the parameters.
	return jsonwalk.Walk(slices.Concat([]byte("["), params, []byte("]")), func(*jsonwalk.Leaf) bool { return true })
}

func paramsOf(method string) mcp.Params {
	switch method {
	case "initialize":
		return new(mcp.InitializeParams)
	case "tools/call":
		return new(mcp.CallToolParamsRaw)
	case "prompts/get":
		return new(mcp.GetPromptParams)
	case "resources/read", "resources/subscribe", "resources/unsubscribe":
		return new(mcp.SubscribeParams)
	case "completion/complete":
		return new(mcp.CompleteParams)
	case "logging/setLevel":
		return new(mcp.SetLoggingLevelParams) //nolint:staticcheck // Deprecated, but clients still send it.
	case "subscriptions/listen":
		return new(mcp.SubscriptionsListenParams)
	case "notifications/cancelled":
		return new(mcp.CancelledParams)
	}
	return new(mcp.ListToolsParams) // The other methods take at most a cursor.
}

// isReserved reports whether a key of _meta belongs to the protocol.
func isReserved(key string) bool {
	prefix, _, found := strings.Cut(key, "/")
	labels := strings.Split(prefix, ".")
	return found && (slices.Contains(labels, "modelcontextprotocol") || slices.Contains(labels, "mcp"))
}

// clientRequest is what the relayed methods have in common.
type clientRequest struct {
	method     string
	connection *mcp.ServerSession
	modern     bool
	wantsLogs  bool
	// meta is the client's own metadata, without the protocol's keys. It may be nil.
	meta          *wire.Node
	progressToken []byte
}

func newClientRequest(method string, request mcp.Request) *clientRequest {
	c := &clientRequest{method: method, connection: request.GetSession().(*mcp.ServerSession)}
	if !mcp.HasParams(request) {
		return c
	}
	decoded := request.GetParams().GetMeta()
	version, _ := decoded[mcp.MetaKeyProtocolVersion].(string)
	c.modern, c.wantsLogs = version >= wire.Stateless, decoded[wire.LogLevelKey] != nil
	exact, _ := decoded[exactMeta].(string)
	if meta, err := wire.Parse([]byte(exact)); err == nil && meta.Is('{') {
		c.progressToken = meta.Get("progressToken").Bytes()
		meta.Items = slices.DeleteFunc(meta.Items, func(m *wire.Node) bool { return isReserved(m.Name) || m.Name == "progressToken" })
		if len(meta.Items) > 0 {
			c.meta = meta
		}
	}
	return c
}

func cursorOf(request mcp.Request) string {
	var params struct {
		Cursor string `json:"cursor"`
	}
	// Each list has a type of its own for the same one parameter.
	encoded, _ := json.Marshal(request.GetParams())
	_ = json.Unmarshal(encoded, &params)
	return params.Cursor
}
