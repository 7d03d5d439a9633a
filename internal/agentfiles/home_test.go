package agentfiles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestHomeGlobsAreWellFormed(t *testing.T) {
	for _, place := range homePlaces {
		for _, glob := range place.globs {
			if !doublestar.ValidatePattern(glob) {
				t.Errorf("%s: %s", place.folder, glob)
			}
		}
	}
}

func TestHome(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a [b]*")
	wanted := []string{
		".claude.json", ".claude/CLAUDE.md", ".claude/history.jsonl", ".claude/projects/p/memory/MEMORY.md",
		".claude-mem/claude-mem.db", ".codex/state_5.sqlite", ".codex/sessions/2026/rollout-1.jsonl.zst",
		"moved/memories/MEMORY.md", "graph.jsonl", ".gemini/GEMINI.md", ".gemini/tmp/h/chats/a.json", ".mem0/history.db",
		".config/Cursor/User/globalStorage/state.vscdb", ".openclaw/agents/main/agent/openclaw-agent.sqlite",
		"Library/Application Support/Cursor/User/workspaceStorage/w/state.vscdb", "Documents/Cline/Rules/a.md",
		"Library/Application Support/Claude/claude_desktop_config.json", ".codeium/windsurf/memories/global_rules.md",
	}
	unwanted := []string{".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".cursor/extensions/a.js", ".ssh/id", "Documents/a.md"}
	for _, name := range slices.Concat(wanted, unwanted) {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	variables := map[string]string{"CODEX_HOME": home + "/moved", "MEMORY_FILE_PATH": home + "/graph.jsonl", "MEM0_DIR": home + "/.mem0"}
	paths := Home(home, func(name string) string { return variables[name] })
	if len(paths) != len(wanted) {
		t.Errorf("got %d paths, want %d: %q", len(paths), len(wanted), paths)
	}
	for _, name := range slices.Concat(wanted, unwanted) {
		covered := slices.ContainsFunc(paths, func(path string) bool { return within(path, filepath.Join(home, name)) })
		if covered != slices.Contains(wanted, name) {
			t.Errorf("%s: covered is %v among\n%s", name, covered, strings.Join(paths, "\n"))
		}
	}
}
