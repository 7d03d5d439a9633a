package main

import (
	"slices"
	"strings"
	"testing"
)

func TestDiscoveryFindsEachAgentsFilesAndNoOthers(t *testing.T) {
	wanted := strings.Fields(`
		CLAUDE.md CLAUDE.local.md api/CLAUDE.md .claude/CLAUDE.md .claude/rules/a/b.md .claude/rules/vendor/a.md
		.claude/skills/s/SKILL.md .claude/skills/s/run.sh .claude/commands/a.md .claude/agents/a.md
		.claude/output-styles/a.md .claude/agent-memory/a/notes.md .mcp.json .claude/settings.json .claude/settings.local.json
		AGENTS.md AGENTS.override.md AGENTS.local.md AGENT.md web/agents.md .agents/skills/s/SKILL.md
		GEMINI.md QWEN.md .github/copilot-instructions.md .github/instructions/a/b.instructions.md
		.github/prompts/a.prompt.md .github/agents/a.md .github/chatmodes/a.chatmode.md .github/skills/s/SKILL.md .vscode/mcp.json
		.cursorrules web/.cursor/rules/a/b.mdc .cursor/commands/a.md .cursor/skills/s/SKILL.md .cursor/mcp.json .cursor/hooks.json
		.windsurfrules .windsurf/rules/a.md .windsurf/skills/s/a.md .devin/rules/a.md .devin/global_rules.md .devin/skills/s/a.md
		.clinerules/a.txt .clinerules/workflows/a.md web/.clinerules .cline/skills/s/a.md
		.kiro/steering/a.md .kiro/agents/a.json .kiro/skills/s/SKILL.md .kiro/settings/mcp.json
		memory/2026-01-01.md bot/MEMORY.md bot/USER.md bot/memory/a.md
		.opencode/commands/a.md .opencode/agents/a.md opencode.json web/opencode.jsonc`)
	others := strings.Fields(`
		README.md NOTCLAUDE.md .env docs/user.md src/memory/README.md .github/workflows/ci.yml .git/CLAUDE.md
		node_modules/a/CLAUDE.md .claude/skills/s/node_modules/a.js vendor/a/AGENTS.md .venv/a/AGENTS.md`)
	t.Chdir(t.TempDir())
	for _, path := range slices.Concat(wanted, others) {
		write(t, path, "")
	}
	var got []string
	for _, entry := range check(t).Coverage {
		if got = append(got, entry.Source); entry.Status != "read" || !slices.Contains(wanted, entry.Source) {
			t.Errorf("%s is %s", entry.Source, entry.Status)
		}
	}
	for _, path := range wanted {
		if !slices.Contains(got, path) {
			t.Errorf("%s was not checked", path)
		}
	}
}
