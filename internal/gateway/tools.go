package gateway

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/evidence"
	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/redact"
)

// callTool reports the gateway's own refusals and failures as results, so that the model reads them.
func (s *session) callTool(ctx context.Context, client *clientRequest, params *mcp.CallToolParamsRaw) (*wire.Node, error) {
	server, name := s.route(params.Name)
	if server == nil || name == "" {
		return nil, invalidParams("unknown tool; tools/list has the names")
	}
	result, err := s.toolScope(server, name).call(ctx, client, params.Arguments)
	if _, fromServer := errors.AsType[*jsonrpc.Error](err); err == nil || fromServer {
		return result, err
	}
	body := errorBody("internal", err.Error())
	if refused, ok := errors.AsType[*refusal](err); ok {
		body = refused.body()
	}
	block := wire.Object().Set("type", wire.String("text")).Set("text", wire.String(string(body)))
	return wire.Object().Set("content", wire.Array(block)).Set("isError", wire.Raw("true")), nil
}

func (s *session) toolScope(server *upstream.Server, name string) *scope {
	sc := s.newScope(server, name, "")
	named := sc.tool
	// The client wrote the name, and the evidence may hold no real value.
	if offered, _ := server.Offers(name); !offered && s.vault != nil {
		named.Name = s.vault.Hide(s.guard.Mask(name))
	}
	sc.label = s.guard.Mask(named.String())
	return sc
}

func (sc *scope) call(ctx context.Context, client *clientRequest, rawArguments []byte) (*wire.Node, error) {
	name := wire.String(sc.tool.Name)
	if err := sc.check("name", name); err != nil {
		return nil, err
	}
	params := wire.Object().Set("name", name)
	var before []evidence.Event
	if len(rawArguments) > 0 {
		arguments := &wire.Node{Raw: rawArguments}
		restored, err := sc.prepare(arguments)
		if err != nil {
			return nil, err
		}
		if restored > 0 {
			before = append(before, evidence.Redaction{Tool: sc.label, Restored: restored})
		}
		params.Set("arguments", arguments)
	}
	// Values are on record before they leave, whatever becomes of the call.
	if err := sc.record(before...); err != nil {
		return nil, err
	}
	result, masked, failure := sc.forward(ctx, client, params)
	if _, refused := errors.AsType[*refusal](failure); refused {
		return nil, failure
	}
	outcome := evidence.Result{Tool: sc.label, IsError: failure != nil || string(result.Get("isError").Bytes()) == "true"}
	if sc.personal && masked != nil {
		outcome.Text = masked.transcript()
	}
	if err := sc.record(append(masked.events(), outcome)...); err != nil {
		return nil, err
	}
	return result, failure
}

// prepare checks the arguments, restores what the policy grants, and checks them as they will be sent.
func (sc *scope) prepare(arguments *wire.Node) (restored int, err error) {
	if err := sc.checkUnlessExempt("", arguments); err != nil {
		return 0, err
	}
	grants := sc.grants()
	if len(grants) == 0 {
		return 0, nil
	}
	actual, restored, err := sc.vault.Restore(arguments.Raw, grants...)
	if err != nil {
		return 0, sc.refuse(err)
	}
	arguments.Replace(actual)
	if restored > 0 {
		err = sc.checkUnlessExempt("", arguments)
	}
	return restored, err
}

func (sc *scope) grants() []redact.Grant {
	if sc.vault == nil {
		return nil
	}
	return sc.options.Policy.Data.Redact.Restores(sc.tool)
}

// transcript returns the text that the model is given, for the evidence.
func (m *masking) transcript() string {
	var text []byte
	for _, p := range m.parts {
		if p.shape != data {
			continue
		}
		value := wire.Node{Raw: p.value}
		if !m.secrets {
			// The model may see this tool's secrets, but the evidence may not.
			var err error
			if value.Raw, _, err = m.guard.Conceal(p.value); err != nil {
				continue
			}
		}
		if len(text) > 0 {
			text = append(text, '\n')
		}
		if value.Is('"') {
			text = jsonwalk.Unescape(text, value.Raw[1:len(value.Raw)-1])
		} else {
			text = append(text, value.Raw...)
		}
	}
	return string(text)
}
