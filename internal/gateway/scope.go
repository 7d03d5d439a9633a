package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/internal/evidence"
	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
	"github.com/memsweep/memsweep/internal/policy"
)

// scope is a session's dealings with one tool, or with a server outside tool calls, under the policy.
type scope struct {
	*session
	server *upstream.Server
	tool   policy.Tool
	// label names the scope in the evidence.
	label string
	// secrets and personal say whether the content guard and the context guard apply.
	secrets, personal bool
	// valuesOf is the argument that a completion suggests values for. To the fields, it is their key.
	valuesOf string
}

// scopeOf is for what is not a tool call. The channel names it in the evidence.
func (s *session) scopeOf(server *upstream.Server, channel string) *scope {
	return s.newScope(server, "", fmt.Sprintf("mcp:%s (%s)", server.Name(), channel))
}

func (s *session) newScope(server *upstream.Server, name, label string) *scope {
	tool := s.toolOf(server, name)
	return &scope{
		session: s, server: server, tool: tool, label: label,
		secrets:  !s.options.Policy.Secrets.Exempts(tool),
		personal: s.vault != nil && s.options.Policy.Data.Redact.Guards(tool),
	}
}

// refusal is a request that was not passed on, for a reason that the client can correct.
type refusal struct{ message string }

func (r *refusal) Error() string { return r.message }

func (r *refusal) body() []byte { return errorBody(guard.Code, r.message) }

func errorBody(code, message string) []byte {
	return (&guard.Error{Code: code, Message: message}).Body()
}

// check refuses client data that holds a secret or the marker of one.
func (sc *scope) check(field string, data *wire.Node) error {
	if err := sc.guard.CheckCall(field, data.Bytes()); err != nil {
		return sc.refuse(err)
	}
	return nil
}

func (sc *scope) checkUnlessExempt(field string, data *wire.Node) error {
	if !sc.secrets {
		return nil
	}
	return sc.check(field, data)
}

// refuse records a rejection. Its text can name a key that is personal data, typed or restored.
func (sc *scope) refuse(cause error) error {
	refused, event := &refusal{cause.Error()}, evidence.Rejection{Tool: sc.label, Reason: "a placeholder could not be restored"}
	if rejection, ok := errors.AsType[*guard.Error](cause); ok {
		refused.message, event.Field, event.Detector, event.Reason = rejection.Message, rejection.Field, rejection.Detector, ""
		if rejection.Detector == "" {
			event.Reason = "the input could not be checked"
		}
		if sc.vault != nil && event.Field != "" {
			event.Field = sc.vault.Hide(rejection.Field)
			refused.message = strings.Replace(rejection.Message, rejection.Field, event.Field, 1)
		}
	}
	_ = sc.record(event) // The call fails either way, and this reason is the one to act on.
	return refused
}

// forward sends checked parameters, adds the client's metadata, and returns the masked answer.
func (sc *scope) forward(ctx context.Context, client *clientRequest, params *wire.Node) (*wire.Node, *masking, error) {
	if client.meta != nil {
		if err := sc.check("_meta", client.meta); err != nil {
			return nil, nil, err
		}
		params.Set("_meta", client.meta)
	}
	result, err := sc.server.Call(ctx, upstream.Request{
		Method: client.method, Params: params, Session: sc.id,
		Progress: client.progressToken != nil, Logs: client.wantsLogs || sc.wantsLogs.Load(),
		Notify: func(notice upstream.Notice) { sc.notify(ctx, client, notice) },
	})
	if err != nil {
		masked, err := sc.maskError(err)
		return nil, masked, err
	}
	result.Delete("ttlMs", "cacheScope")
	masked, err := sc.mask(result, resultShape)
	if err != nil {
		return nil, nil, err
	}
	return result, masked, nil
}

// relay is forward with its evidence, for what is not a tool call.
func (sc *scope) relay(ctx context.Context, client *clientRequest, params *wire.Node) (*wire.Node, error) {
	result, masked, err := sc.forward(ctx, client, params)
	return result, cmp.Or(sc.recordMasking(masked), err)
}

// maskError masks an error that a server sent, and keeps its code. Other errors are the gateway's own words.
func (sc *scope) maskError(err error) (*masking, error) {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		return nil, err
	}
	parts := wire.Array(wire.String(sc.configured(answer.Message)))
	if len(answer.Data) > 0 {
		parts.Items = append(parts.Items, sc.hideConfigured(answer.Data))
	}
	masked, err := sc.mask(parts, eachData)
	if err != nil {
		return nil, err
	}
	failure := &jsonrpc.Error{Code: answer.Code, Message: parts.Items[0].Text()}
	if len(answer.Data) > 0 {
		failure.Data = parts.Items[1].Bytes()
	}
	return masked, failure
}

// recordMasking writes the evidence of a masking, if anything was masked.
func (sc *scope) recordMasking(masked *masking) error {
	if events := masked.events(); len(events) > 0 {
		return sc.record(events...)
	}
	return nil
}

func (sc *scope) maskAndRecord(node *wire.Node, as shape) error {
	masked, err := sc.mask(node, as)
	if err != nil {
		return err
	}
	return sc.recordMasking(masked)
}

// failure masks and records the error of a request that did not go through forward.
func (sc *scope) failure(err error) error {
	masked, err := sc.maskError(err)
	return cmp.Or(sc.recordMasking(masked), err)
}
