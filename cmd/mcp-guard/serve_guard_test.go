package main

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const twoServers = `
servers:
  care: {command: [test-server, care]}
  mail: {command: [test-server, mail]}
data:
  redact:
    fields: ["@personal"]
    restoreTo: ["mcp:mail/message", "mcp:mail/do", "mcp:mail/person", search]
    exceptTools: ["mcp:mail/routed"]
`

func TestServeRefusesSecretsInAllClientData(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", "serve", "--", "sh", "-c", "tee wire | test-server journal")
	request := func(method, params string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + `}`
	}
	for _, line := range []string{
		callLine("message", `{"a":[{"b":"see $S"}]}`),
		callLine("message", `{"$S":1}`),
		callLine("message", `{"a":"$S","a":"clean"}`),
		callLine("message", `{"a":"{\"b\":\"x\\n$S\"}"}`),
		callLine("message", `{"a":"\u0067$T"}`),
		callLine("message", `["$S"]`),
		callLine("message", `{"a":"was [[SECRET:GITHUB_TOKEN]]"}`),
		callLine("$S", `{}`),
		request("tools/call", `{"name":"message","_meta":{"baggage":"k=$S"}}`),
		request("prompts/get", `{"name":"greet","arguments":{"who":"$S"}}`),
		request("resources/read", `{"uri":"script://x?token=$S"}`),
		request("resources/subscribe", `{"uri":"script://x?token=$S"}`),
		request("completion/complete", `{"ref":{"type":"ref/prompt","name":"greet"},"argument":{"name":"who","value":"$S"}}`),
		request("completion/complete", `{"ref":{"type":"ref/prompt","name":"greet"},"argument":{"name":"who","value":""},"context":{"arguments":{"a":"$S"}}}`),
	} {
		secret := r.secret()
		answer := c.ask(strings.NewReplacer("$S", secret, "$T", secret[1:]).Replace(line))
		r.has(answer, "validation_failed", "secret_content_rejected:")
		r.noLeak(answer)
	}
	// These are refused or dropped for their form.
	for _, line := range []string{
		request("tools/call", `{"name":"message","inputResponses":{"a":"$S"}}`),
		request("tools/call", `{"name":"message","extra":"$S","Arguments":{"a":"$S"}}`),
		request("tools/call", `{"name":"message","_meta":{"io.modelcontextprotocol/x":"$S"}}`),
		request("tools/call", `{"name":7,"arguments":{"a":"$S"}}`),
		request("prompts/get", `{"name":"greet","arguments":{"who":["$S"]}}`),
		request("completion/complete", `{"ref":{"type":"$S"}}`),
		request("tools/list", `{"cursor":"$S"}`),
		request("tools/list", `"$S"`),
		request("$S", `{}`),
		request("tools/list", `{"_meta":{"io.modelcontextprotocol/protocolVersion":"$S"}}`),
		`{"jsonrpc":"2.0","id":1,"method":$S`,
	} {
		r.noLeak(c.ask(strings.ReplaceAll(line, "$S", r.secret())))
	}
	c.send(script{Act: "wait"}.line())
	r.awaitIn("journal", "waiting")
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1,"reason":"` + r.secret() + `"}}`)
	r.awaitIn("wire", "notifications/cancelled")
	r.noLeak(r.read("wire"))
	r.has(r.run("mcp-guard", "evidence", "replay"), "github-token")
}

func TestServeMasksEveryChannel(t *testing.T) {
	r := newRig(t)
	c := r.stdio(oldRevision, r.policy("data: {redact: {fields: ['@personal']}}", "--", "test-server", "journal")...)
	c.wantLogs()
	const email = "hanako@example.jp"
	value := r.secret() + " " + email
	masked := func(output string) {
		t.Helper()
		r.has(output, "[[SECRET:GITHUB_TOKEN]] [[PII:EMAIL:")
		r.lacks(output, email)
		r.noLeak(output)
	}
	fill := func(json string) script { return script{Result: strings.ReplaceAll(json, "$V", value)} }
	for _, result := range []string{
		`{"content":[{"type":"text","text":"$V"}],"isError":true}`,
		`{"content":[],"structuredContent":{"a":["$V"]}}`,
		`{"content":[],"structuredContent":{"$V":1}}`,
		`{"content":[],"structuredContent":"$V"}`,
		`{"content":[{"type":"resource","resource":{"uri":"a:b","text":"$V"}}]}`,
		`{"content":[{"type":"resource","resource":{"uri":"a:$V","text":""}}]}`,
		`{"content":[{"type":"resource_link","uri":"a:b","name":"$V","title":"$V","description":"$V","mimeType":"$V"}]}`,
		`{"content":[{"type":"image","data":"AAAA","mimeType":"image/png","_meta":{"k":"$V"}}]}`,
		`{"content":[],"_meta":{"$V":"$V","io.modelcontextprotocol/x":{"y":"$V"}}}`,
	} {
		masked(c.do("do", fill(result)))
	}
	masked(c.do("do", script{Error: &jsonrpc.Error{Code: 42, Message: value, Data: []byte(`{"echo":"` + value + `"}`)}}))
	r.has(c.do("do", script{Error: &jsonrpc.Error{Code: 42, Message: "no"}}), `{"code":42,"message":"no"}`)
	read := fill(`{"contents":[{"uri":"a:b","text":"$V"}]}`)
	masked(shown(c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "script://" + read.hex()})))
	prompt := fill(`{"description":"$V","messages":[{"role":"user","content":{"type":"text","text":"$V"}}]}`)
	masked(shown(c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "greet", Arguments: prompt.arguments()})))
	r.has(shown(c.Complete(t.Context(), completion("greet", "full_name", "M"))), `["[[PII:FULL_NAME:`)
	r.lacks(c.InitializeResult().Instructions, "help@example.com")

	key := r.fakes.Expand("-----BEGIN «KEY»-----\n«PEM»\n-----END «KEY»-----\n")
	c.do("do", script{Progress: value, Log: `{"name":"Taro Sato","v":"` + value + `"}`, Stderr: value + "\n" + key + "\x1b[2Jfor Taro Sato\nend\n"})
	r.await(r.notices.String, "notifications/message")
	r.has(r.notices.String(), "notifications/progress")
	masked(r.notices.String())
	c.do("do", script{Stderr: "again Taro Sato\n{\n  \"address\": {\n    \"line1\": \"5 Elm Road\"\n  }\n}\nlast\n"})
	r.lacks(c.do("do", script{Result: `{"content":[{"type":"text","text":"a","annotations":{"priority":1,"note":"Taro Sato"}}]}`}), "Taro")
	r.await(r.stderr.String, "default: last")
	r.lacks(r.stderr.String(), email, "again Taro Sato", "Elm Road", "\x1b")
	r.lacks(r.evidence(), email, "Taro Sato")
}

func TestServeMasksWhatNoSDKKnows(t *testing.T) {
	r := newRig(t)
	c := r.lines("mcp-guard", append([]string{"serve"}, r.policy("data: {redact: {fields: ['@personal']}}", "--", "test-server", "journal")...)...)
	for _, result := range []string{
		`{"content":[],"later":{"a":"$S"},"$S":1,"name":"Taro Sato"}`,
		`{"content":[{"type":"text","text":"$S","text":"","data":"$S","blob":"$S","Text":"$S"}]}`,
		`{"content":[{"type":"image","data":{"a":"$S"},"annotations":{"$S":"$S"}}]}`,
		`{"content":"$S","isError":"$S","contents":[["$S"]],"_meta":"$S"}`,
		`{"content":[{"type":"resource_link","uri":{"a":"$S"},"name":["$S"]}]}`,
		`{"content":[{"type":"resource_link","uri":"a:b?t%3D$S"}]}`,
	} {
		answer := c.ask(script{Result: strings.ReplaceAll(result, "$S", r.secret())}.line())
		r.has(answer, "[[SECRET:GITHUB_TOKEN]]")
		r.lacks(answer, "Taro")
		r.noLeak(answer)
		if !json.Valid([]byte(answer)) {
			t.Errorf("not JSON: %s", answer)
		}
	}
	for result, reason := range map[string]string{
		`{"content":[{"type":"video","url":"$S"}]}`:                                                    "type of content",
		`{"resultType":"task","task":{"note":"$S"}}`:                                                   "type of result",
		`{"resultType":"input_required","inputRequests":{"a":{"message":"$S"}}}`:                       "does not relay",
		`{"content":[{"type":"resource","resource":{"blob":"$S"}}]}`:                                   "not base64",
		`{"content":[{"type":"resource","resource":{"mimeType":"text/csv","blob":"jlKTYw=="}}]}`:       "not in UTF-8",
		`{"structuredContent":` + strings.Repeat("[", 1100) + `"$S"` + strings.Repeat("]", 1100) + `}`: "deeper than",
	} {
		answer := c.ask(script{Result: strings.ReplaceAll(result, "$S", r.secret())}.line())
		r.has(answer, `"isError":true`, reason)
		r.noLeak(answer)
	}
	r.has(c.ask(script{Result: `{"resultType":"input_required","requestState":"opaque"}`}.line()), "resumed with opaque")
	r.has(c.ask(script{Act: "roots"}.line()), "does not")
}

func TestServeMasksTextBlobsAndPassesBinary(t *testing.T) {
	r := newRig(t)
	c := r.stdio(oldRevision, r.policy("data: {redact: {fields: ['@personal']}}", "--", "test-server", "journal")...)
	blob := func(mimeType, content string) string {
		encoded := base64.StdEncoding.EncodeToString([]byte(content))
		block := `[{"type":"resource","resource":{"uri":"a:b","mimeType":"` + mimeType + `","blob":"` + encoded + `"}}]`
		answer := c.do("do", script{Result: `{"content":` + block + `,"structuredContent":{"content":` + block + `}}`})
		found := regexp.MustCompile(`"blob":"([^"]*)"`).FindAllStringSubmatch(answer, -1)
		if len(found) != 2 || found[0][1] != found[1][1] {
			t.Fatalf("the blob and its copy differ: %s", answer)
		}
		return string(must(base64.StdEncoding.DecodeString(found[0][1])))
	}
	r.has(blob("text/csv", "name,room\nTaro Sato,305\n"), "[[PII:NAME:1]],305")
	r.has(blob("application/octet-stream", "TOKEN="+r.secret()+"\n"), "TOKEN=[[SECRET:GITHUB_TOKEN]]\n")
	r.has(blob("text/plain", "\xff\xfe"+strings.Join(strings.Split("to a@example.com", ""), "\x00")+"\x00"), "to [[PII:EMAIL:")
	const png = "\x89PNG\r\n\x1a\n\x00a@example.com"
	r.has(blob("image/png", png), png)
	const image = `{"type":"image","mimeType":"image/png","data":"AAA/4111111111111111/AAA"}`
	if answer := c.do("do", script{Result: `{"content":[` + image + `],"structuredContent":[` + image + `]}`}); strings.Count(answer, "/4111111111111111/") != 2 {
		t.Errorf("detectors ran over base64: %s", answer)
	}
}

func TestServeRestoresOnlyWhereThePolicySays(t *testing.T) {
	r := newRig(t)
	c := r.stdio(oldRevision, r.policy(twoServers)...)
	record := says(`[{"name": "山田 花子", "phone": "090-1111-2222", "room": "305"}]`)
	r.has(c.text("care__do", record), `[{"name": "[[PII:NAME:1]]", "phone": "[[PII:PHONE:1]]", "room": "305"}]`)
	r.has(c.do("care__do", script{Result: `{"content":[{"type":"text","text":"call Ana Lima"}],"structuredContent":{"name":"Ana Lima","phone":11987654321}}`}),
		"call [[PII:NAME:2]]", `"phone":"[[PII:PHONE:2]]"`)

	const arguments = `{"to":["Dear [[PII:NAME:1]]"],"phone":"[[PII:PHONE:2]]"}`
	for _, tool := range []string{"mail__message", "care__message", "mail__search"} {
		r.has(c.call(tool, arguments), "done")
	}
	r.has(r.read("mail"), `message {"to":["Dear 山田 花子"],"phone":11987654321}`, "search "+arguments)
	r.has(r.read("care"), "message "+arguments)
	r.has(c.call("mail__message", `{"to":"[[PII:NAME:99]]"}`), `"isError":true`, "validation_failed")
	r.has(c.call("mail__do", `{"to":"[[PII:PHONE:1]]","script":"`+script{Act: "crash"}.hex()+`"}`), "exited with status 3")

	// A server cannot plant a placeholder, not even through a tool outside the guard.
	r.lacks(c.text("care__do", says("[[PII:NAME:1]]")), "[[PII:NAME:1]]")
	outside := c.text("mail__routed", says("[[PII:NAME:1]] is free@example.com"))
	r.lacks(outside, "[[PII:NAME:1]]")
	r.has(outside, "free@example.com")

	// Two harmless halves make a secret once restored.
	secret := r.secret()
	r.has(c.text("care__do", says(`{"name":"`+secret[12:]+`"}`)), "[[PII:NAME:3]]")
	r.has(c.call("mail__message", `{"[[PII:NAME:1]]":"`+secret[:12]+`[[PII:NAME:3]]"}`), "secret_content_rejected:")
	r.noLeak(r.read("mail"))

	r.has(r.run("mcp-guard", "evidence", "replay"), "context guard on mcp:care/do: 1 name, 1 phone masked",
		"context guard on mcp:mail/message: nothing masked, 2 value(s) restored into arguments",
		"context guard on mcp:mail/do: nothing masked, 1 value(s) restored")
	r.has(r.evidence(), "[[PII:PHONE:1]]")
	r.lacks(r.evidence(), "山田", "090-1111-2222", "Ana Lima", "11987654321", "free@example.com")

	// After a restart, the old transcript's numbers mean nobody.
	_ = r.gateway.Process.Kill()
	next := r.stdio(oldRevision, r.policy(twoServers)...)
	r.lacks(next.text("care__do", says(`{"name":"Someone Else"}`)), "[[PII:NAME:1]]", "Someone")
	r.has(next.call("mail__message", `{"to":"[[PII:NAME:1]]"}`), `"isError":true`)
}

func TestServeMapsMaskedURIsBackToTheirServer(t *testing.T) {
	r := newRig(t)
	c := r.stdio(newRevision, r.policy(twoServers)...)
	listed := must(c.ListResources(t.Context(), nil))
	r.lacks(shown(listed, nil), "hanako")
	r.lacks(shown(c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: listed.Resources[0].URI})), "hanako", "error")
	r.has(r.read("care"), "read "+inboxURI)
	r.lacks(r.read("mail"), "read")

	link := c.do("mail__do", script{Result: `{"content":[{"type":"resource_link","name":"n","uri":"script://taro%40example.jp"}]}`})
	r.lacks(link, "taro")
	uri := regexp.MustCompile(`"uri":"([^"]*)"`).FindStringSubmatch(link)[1]
	r.lacks(shown(c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})), "taro", "error")
	r.has(r.read("mail"), "read script://taro%40example.jp")
}

func TestServeAdvertisesSchemasThatAdmitPlaceholders(t *testing.T) {
	r := newRig(t)
	c := r.stdio(oldRevision, r.policy(twoServers)...)
	c.do("care__do", says(`[{"name":"integer"},{"name":"person"}]`))
	valid := func(schema, value any) bool {
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("schema.json", schema); err != nil {
			t.Fatal(err)
		}
		return compiler.MustCompile("schema.json").Validate(value) == nil
	}
	tools := map[string]*mcp.Tool{}
	for _, tool := range must(c.ListTools(t.Context(), nil)).Tools {
		tools[tool.Name] = tool
	}
	masked := map[string]any{"phone": "[[PII:PHONE:1]]", "email": "[[PII:EMAIL:1]]"}
	for _, schema := range []any{tools["mail__person"].InputSchema, tools["care__person"].OutputSchema} {
		if !valid(schema, masked) || !valid(schema, map[string]any{"phone": 1, "email": "a@b"}) || valid(schema, map[string]any{"phone": "one", "email": "a@b"}) {
			t.Errorf("wrong verdicts from %s", shown(schema, nil))
		}
	}
}

func TestServeBuildsUpstreamHeadersAfterRestore(t *testing.T) {
	r := newRig(t)
	r.env = append(r.env, "NOTES_TOKEN=the-token-for-notes")
	r.listen(r.policy("servers: {notes: {url: '" + r.remote("notes", newRevision).URL + "', headers: {Authorization: 'Bearer ${NOTES_TOKEN}'}}}\n" +
		"data: {redact: {restoreTo: [routed]}}")...)
	c := r.dial(newRevision, "alice")
	r.lacks(shown(c.ListTools(t.Context(), nil)), "x-mcp-header")
	r.has(c.call("routed", `{"to":"`+c.text("do", says("ana@example.com"))+`"}`), "done")
	r.has(r.read("notes"), `"Mcp-Param-To":["ana@example.com"]`, "Bearer the-token-for-notes")
	r.lacks(c.do("do", script{Error: &jsonrpc.Error{Code: 1, Message: "the-token-for-notes has expired"}}), "the-token-for-notes")
}

func TestServeExemptsToolsAndAgents(t *testing.T) {
	r := newRig(t)
	const policy = "secrets: {exceptTools: [do, message]}\ndata: {redact: {agents: [alice]}}"
	r.listen(r.policy(policy, "--", "test-server", "journal")...)
	alice, bob, secret := r.dial(oldRevision, "alice"), r.dial(oldRevision, "bob"), r.secret()
	r.has(alice.text("do", says(secret+" a@example.com")), secret+" [[PII:EMAIL:")
	r.has(bob.text("do", says("a@example.com")), "a@example.com")
	r.has(bob.text("search", says(secret)), "[[SECRET:")
	r.has(alice.call("message", `{"a":"`+secret+`"}`), "done")
	r.has(r.read("journal"), secret)
	r.lacks(r.evidence(), "a@example.com")
}

func TestServeFailsACallWithoutEvidence(t *testing.T) {
	r := newRig(t)
	c := r.stdio(oldRevision, "--evidence", "evidence", "--", "test-server", "journal")
	r.run("rm", "-r", "evidence")
	r.write("evidence", "")
	r.has(c.call("message", `{}`), `"isError":true`, "cannot write its evidence")
	r.lacks(r.read("journal"), "message")
}
