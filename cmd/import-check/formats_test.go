package main

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/memsweep/memsweep/internal/fake"
)

// positionOf returns the line and column of an offset.
func positionOf(text string, offset int) (line, column int) {
	before := text[:offset]
	return 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
}

func TestExportsGiveTheSameFindings(t *testing.T) {
	fakes := fake.New(1)
	token, key := fakes.Expand("ghp_«A36»"), fakes.Expand("AKIA«U16»")
	first := `{"id":"mem_1","scope":"team.api","content":"é \"a\",\n` + token + `","source":null,"invalidated_at":null}`
	second := `{"id":"mem_2","scope":"me","content":"語","source":{"notes":["a","` + key + `"]},"invalidated_at":"2026-01-01"}`
	table := "id,scope,content,source,invalidated_at\nmem_1,team.api,\"é \"\"a\"\",\n" + token + "\",,\n" +
		`mem_2,me,語,"{""notes"":[""a"",""` + key + `""]}",2026-01-01` + "\n"
	for name, text := range map[string]string{
		"lines.jsonl":    first + "\n" + second + "\n",
		"windows.jsonl":  first + "\r\n\r\n" + second,
		"array.json":     "[" + first + ",\n" + second + "]",
		"export.json":    `{"items":[` + first + "," + second + `],"count":2}`,
		"no-extension":   "{\n  \"count\": 2,\n  \"items\": [\n    " + first + ",\n    " + second + "\n  ]\n}\n",
		"table.csv":      table,
		"table.txt":      table,
		"titled.csv":     "Memories\r\n\r\n" + strings.ReplaceAll(table, "\n", "\r\n"),
		"capitals.csv":   strings.Replace(table, "id,scope", "ID,Scope", 1),
		"semicolons.csv": strings.NewReplacer(`"",`, `"",`, ",", ";").Replace(table),
		"postgres.tsv": "id\tscope\tcontent\tsource\tinvalidated_at\nmem_1\tteam.api\té \"a\",\\n" + token + "\t\\N\t\\N\n" +
			"mem_2\tme\t語\t{\"notes\": [\"a\", \"" + key + "\"]}\t2026-01-01\n",
	} {
		want := []finding{
			{MemoryID: "mem_1", Scope: "team.api", Field: "content", Detector: "github-token", Tier: "write-path"},
			{MemoryID: "mem_2", Scope: "me", Field: "source.notes[1]", Detector: "aws-access-key-id", Tier: "write-path", Invalidated: true},
		}
		want[0].Line, want[0].Column = positionOf(text, strings.Index(text, token))
		want[1].Line, want[1].Column = positionOf(text, strings.Index(text, key))
		if got := checkText(t, name, text); got.Summary.Scanned != 2 || !reflect.DeepEqual(got.Findings, want) {
			t.Errorf("%s: %d records with\n%+v, want\n%+v", name, got.Summary.Scanned, got.Findings, want)
		}
	}
}

func TestADelimiterInAnUnquotedPasswordHidesNothing(t *testing.T) {
	text := fake.New(1).Expand("id,content,gone\n1,a,\n2,postgres://app:" + "«A8»,«A8»@db.internal/app,\n3,b,\n")
	if got := checkText(t, "a.csv", text).Findings; len(got) != 1 || got[0].Detector != "url-credentials" {
		t.Errorf("got %+v", got)
	}
}

func TestASecretOutsideEveryRecordIsFound(t *testing.T) {
	token := fake.New(1).Expand("ghp_«A36»")
	for name, template := range map[string]string{
		"title.csv":      "Made with TOKEN\nid,text\n1,a\n",
		"header.csv":     "id,TOKEN\n1,a\n",
		"headless.csv":   "1,TOKEN\n2,a\n",
		"surplus.csv":    "id,text\n1,a\n2,b,c,TOKEN\n3,d\n",
		"open-quote.csv": "id,text\n1,\"a\n2,TOKEN\n",
		"footer.tsv":     "id\ttext\n1\ta\n\nBy TOKEN",
		"before.json":    `{"by":"TOKEN","items":[{"id":1}]}`,
		"key.json":       `{"items":[{"id":1}],"é":1, "TOKEN":2}`,
		"cut.json":       `[{"id":1},{"id":2,"text":"a\nTOKEN`,
		"comment.json":   "{\n  // TOKEN\n  \"a\": 1,\n}\n",
		"trailer.json":   `{"a":1} TOKEN`,
		"twice.json":     `{"a":"TOKEN","a":1}`,
		"cut.jsonl":      "{\"a\":1}\n{\"a\":\"b\\nTOKEN\n{\"a\":2}\n",
		"nul.md":         "a\x00b \xe9 TOKEN\n",
	} {
		text := strings.Replace(template, "TOKEN", token, 1)
		line, column := positionOf(text, strings.Index(text, token))
		if got := checkText(t, name, text).Findings; len(got) != 1 || got[0].Tier != "write-path" || got[0].Line != line || got[0].Column != column {
			t.Errorf("%s: got %+v, want one finding at %d:%d", name, got, line, column)
		}
	}
}
