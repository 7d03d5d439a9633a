package gateway

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// notifyTimeout bounds the wait for a client that does not read its notifications.
const notifyTimeout = 5 * time.Second

// notify relays the progress or a log of a call. One that cannot be masked or delivered is dropped.
func (sc *scope) notify(ctx context.Context, client *clientRequest, notice upstream.Notice) {
	if notice.Method == upstream.Log {
		sc.log(ctx, client.connection, sc.server, notice.Params)
		return
	}
	params := notice.Params
	params.Delete("progressToken")
	if !params.Is('{') || sc.maskAndRecord(params, noticeShape) != nil {
		return
	}
	progress, _ := strconv.ParseFloat(string(params.Get("progress").Bytes()), 64)
	total, _ := strconv.ParseFloat(string(params.Get("total").Bytes()), 64)
	_ = client.connection.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
		Meta: metaOf(params), ProgressToken: json.RawMessage(client.progressToken),
		Message: params.Get("message").Text(), Progress: progress, Total: total,
	})
}

// log masks under the server's scope and not a tool's, since the log may stem from another call.
//
//nolint:staticcheck // Logging is deprecated, but servers still log.
func (s *session) log(ctx context.Context, connection *mcp.ServerSession, server *upstream.Server, params *wire.Node) {
	if !params.Is('{') || s.scopeOf(server, "log").maskAndRecord(params, noticeShape) != nil {
		return
	}
	_ = connection.Log(ctx, &mcp.LoggingMessageParams{
		Meta: metaOf(params), Level: mcp.LoggingLevel(params.Get("level").Text()),
		Logger: params.Get("logger").Text(), Data: json.RawMessage(params.Get("data").Bytes()),
	})
}

// logOutsideCall reaches only clients of the older revisions, which set a level for the session.
func (s *session) logOutsideCall(server *upstream.Server, notice upstream.Notice) {
	ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
	defer cancel()
	for connection := range s.front.Sessions() {
		if s.wantsLogs.Load() {
			s.log(ctx, connection, server, notice.Params)
			return
		}
	}
}

func metaOf(params *wire.Node) mcp.Meta {
	meta := mcp.Meta{}
	for _, member := range params.Get("_meta").Clone().Items {
		// Masking rewrites a member's key, and not its name.
		meta[(&wire.Node{Raw: member.Key}).Text()] = json.RawMessage(member.Bytes())
	}
	return meta
}

// listChanged makes the SDK announce a change in the way that the client's revision wants. It does
// that only when something is added to it, so a stand-in is, which no list or call ever reaches.
func (s *session) listChanged(method string) {
	const standIn = "changed"
	switch method {
	case upstream.ToolsChanged:
		s.front.AddTool(&mcp.Tool{Name: standIn, InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
	case upstream.PromptsChanged:
		if s.offers.Prompts != nil {
			s.front.AddPrompt(&mcp.Prompt{Name: standIn}, nil)
		}
	case upstream.ResourcesChanged:
		if s.offers.Resources != nil {
			s.front.AddResource(&mcp.Resource{Name: standIn, URI: "memsweep:" + standIn}, nil)
		}
	}
}
