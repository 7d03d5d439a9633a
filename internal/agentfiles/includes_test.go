package agentfiles

import (
	"slices"
	"strings"
	"testing"
)

func TestIncludes(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"CLAUDE.md", "@a.md and @./b, (@c.md). **@d.md** @e.md#part", "a.md|./b|c.md|d.md|e.md"},
		{"CLAUDE.md", "@my\\ notes.md @\"other notes.md\"\r\n見る@f.md。次", "my notes.md|other notes.md|f.md"},
		{"CLAUDE.md", "ann@example.com pkg@1.2 @ [a](b.md)", ""},
		{"CLAUDE.md", "`@a` ``x ` @b`` @c ` @d", "c|d"},
		{"CLAUDE.md", "````md\n@a\n```\n@b\n````\n@c\n- ~~~\n  @d\n  ~~~\n```@e``` @f", "c|f"},
		{".kiro/steering/a.md", "#[[file:api spec.yaml:3-9]] #[[folder:docs]]", "api spec.yaml|docs"},
		{".github/copilot-instructions.md", "[a](../a%20b.md#x) [b](<c d.md>) [c](https://e.example/f) [d](#top)\n[e]: /g.md", "../a b.md|c d.md|g.md"},
		{"opencode.jsonc", "{\"instructions\": [\n // mine\n \"a.md\", \"https://e.example/b\", \"c/*.md\"], \"x\": \"y\"}", "a.md|c/*.md"},
		{".kiro/agents/a.json", `{"prompt": "file://./a.md", "resources": ["file://b/**/*.md"]}`, "./a.md|b/**/*.md"},
	} {
		var got []string
		for _, include := range parserFor("/" + c.file)(c.text) {
			if spellings := include.spellings(); len(spellings) > 0 {
				got = append(got, spellings[len(spellings)-1])
			}
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q: got %q, want %s", c.text, got, c.want)
		}
	}
}

func FuzzIncludes(f *testing.F) {
	f.Add("```\n@a\n```\n`b` @c\\ d #[[file:e]] [f](g) \"instructions\": ['h', \"file://i\"]")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"/SKILL.md", "/opencode.json", "/.kiro/agents/a.json"} {
			for _, include := range parserFor(file)(text) {
				if len(include.path) > len(text) || slices.Contains(include.spellings(), "") {
					t.Fatalf("%s includes %q", file, include.path)
				}
			}
		}
	})
}
