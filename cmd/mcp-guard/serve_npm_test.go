package main

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/internal/npmtest"
)

// typeScript makes the calls, each "TOOL ARGUMENTS", with the TypeScript SDK's client, and returns their results.
func (r *rig) typeScript(calls []string, target ...string) []string {
	var list []string
	for _, call := range calls {
		tool, arguments, _ := strings.Cut(call, " ")
		list = append(list, `["`+tool+`",`+arguments+`]`)
	}
	r.write("calls.json", "["+strings.Join(list, ",")+"]")
	output := r.run("node", append([]string{must(filepath.Abs("testdata/client.mjs")), npmtest.Dir(r), "calls.json"}, target...)...)
	r.noLeak(output)
	return strings.Split(strings.TrimSpace(output), "\n")
}

func TestServeGuardsTheRealMemoryServer(t *testing.T) {
	r := newRig(t)
	r.env = append(r.env, "MEMORY_FILE_PATH="+r.path("memory.jsonl"))
	old := r.secret()
	r.write("memory.jsonl", `{"type":"entity","name":"ci","entityType":"service","observations":["uses `+old+`"]}`)
	refused := [][2]string{
		{"entities[0].name", `create_entities {"entities":[{"name":"$S","entityType":"t","observations":[]}]}`},
		{"entities[0].entityType", `create_entities {"entities":[{"name":"n","entityType":"$S","observations":[]}]}`},
		{"entities[0].observations[1]", `create_entities {"entities":[{"name":"n","entityType":"t","observations":["a","key: $S"]}]}`},
		{"observations[0].contents[0]", `add_observations {"observations":[{"entityName":"ci","contents":["$S"]}]}`},
		{"relations[0].from", `create_relations {"relations":[{"from":"$S","to":"ci","relationType":"r"}]}`},
		{"relations[0].to", `create_relations {"relations":[{"from":"ci","to":"$S","relationType":"r"}]}`},
		{"relations[0].relationType", `create_relations {"relations":[{"from":"ci","to":"ci","relationType":"$S"}]}`},
		{"observations[0].contents[0]", `add_observations {"observations":[{"entityName":"ci","contents":["uses [[SECRET:GITHUB_TOKEN]]"]}]}`},
	}
	var calls []string
	for _, test := range refused {
		calls = append(calls, strings.ReplaceAll(test[1], "$S", r.secret()))
	}
	calls = append(calls, `add_observations {"observations":[{"entityName":"ci","contents":["its token is in the vault; ask ana@example.com"]}]}`, `read_graph {}`)
	results := r.typeScript(calls, append([]string{"mcp-guard", "serve", "--"}, npmtest.Server(t, "server-memory")...)...)
	for i, test := range refused {
		r.has(results[i], `"isError":true`, `{\"error\":{\"code\":\"validation_failed\",\"message\":\"secret_content_rejected: `+test[0])
	}
	r.has(results[len(refused)+1], "uses [[SECRET:GITHUB_TOKEN]]", "ask ana@example.com")
	r.has(r.read("memory.jsonl"), old, "its token is in the vault")
	r.noLeak(strings.Replace(r.read("memory.jsonl"), old, "", 1))
}

func TestServeCarriesARecordBetweenRealServers(t *testing.T) {
	r := newRig(t)
	files := must(filepath.EvalSymlinks(r.dir)) + "/files"
	if err := os.Mkdir(files, 0o700); err != nil {
		t.Fatal(err)
	}
	r.write("files/residents.json", `[{"name": "山田 花子", "phone": "090-1111-2222", "room": "305"}]`)
	r.write("files/staff.csv", "First Name,e-mail,ward\nMaria,maria@example.com,B\n")
	r.write("files/app.env", "TOKEN="+r.secret()+"\n")
	r.write("policy.yaml", `
version: 1
servers:
  files: {command: `+shown(append(npmtest.Server(t, "server-filesystem"), files), nil)+`}
  memory: {command: `+shown(npmtest.Server(t, "server-memory"), nil)+`, env: {MEMORY_FILE_PATH: `+quote(r.path("memory.jsonl"))+`}}
data:
  redact: {fields: ["@personal"], restoreTo: [create_entities]}
`)
	r.run("mcp-guard", "policy", "keygen")
	r.run("mcp-guard", "policy", "sign", "policy.yaml")
	r.listen("--policy", "policy.yaml", "--key", "memsweep.pub")
	inFiles := func(name string) string { return quote(files + "/" + name) }
	const remember = `memory__create_entities {"entities":[{"name":"[[PII:NAME:1]]","entityType":"resident","observations":["call [[PII:PHONE:1]]"]}]}`
	results := r.typeScript([]string{
		`files__read_text_file {"path":` + inFiles("residents.json") + `}`,
		remember,
		`files__write_file {"path":` + inFiles("note.txt") + `,"content":"[[PII:NAME:1]]"}`,
		`files__write_file {"path":` + inFiles("new.env") + `,"content":"` + r.secret() + `"}`,
		`files__read_media_file {"path":` + inFiles("app.env") + `}`,
		`files__read_multiple_files {"paths":[` + inFiles("staff.csv") + `,` + inFiles("residents.json") + `]}`,
		`memory__create_relations {"relations":[{"from":"a","to":"b","relationType":"r"}]}`,
		`memory__read_graph {}`,
	}, r.url, tokenOf("alice"))
	r.has(results[0], quote(`[{"name": "[[PII:NAME:1]]", "phone": "[[PII:PHONE:1]]", "room": "305"}]`))
	r.has(r.read("memory.jsonl"), "山田 花子", "call 090-1111-2222")
	r.has(r.read("files/note.txt"), "[[PII:NAME:1]]")
	r.has(results[3], "secret_content_rejected: content")
	r.lacks(r.read("files/new.env"), "ghp_")
	blob := base64.StdEncoding.EncodeToString([]byte("TOKEN=[[SECRET:GITHUB_TOKEN]]\n"))
	if strings.Count(results[4], blob) != 2 {
		t.Errorf("the blob and its copy are not both masked: %s", results[4])
	}
	r.has(results[7], "call [[PII:PHONE:1]]")
	r.lacks(strings.Join(results, "\n")+r.evidence()+r.stderr.String(), "山田", "090-1111-2222", "Maria", "maria@")
	r.has(r.run("mcp-guard", "evidence", "replay"), "mcp:files/read_text_file: 2 name, 2 phone masked", "mcp:memory/create_entities: nothing masked, 2 value(s) restored")

	r.has(r.typeScript([]string{remember}, r.url, tokenOf("alice"))[0], `"isError":true`, "validation_failed")
}
