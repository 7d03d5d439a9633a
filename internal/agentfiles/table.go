// Package agentfiles knows where AI agents keep their instructions, memory and configuration:
// in a project, for import-check, and in the home folder, for scan-secrets --agents.
package agentfiles

import "strings"

// projectPaths are the ends of the paths that agents read, at any depth of a project and in any
// letter case. One that ends in a slash is a folder, all of whose files count.
var projectPaths = []string{
	// Claude Code
	"/CLAUDE.md", "/CLAUDE.local.md", "/.mcp.json", "/.claude/settings.json", "/.claude/settings.local.json",
	"/.claude/rules/", "/.claude/skills/", "/.claude/commands/", "/.claude/agents/", "/.claude/hooks/",
	"/.claude/output-styles/", "/.claude/agent-memory/", "/.claude/agent-memory-local/", "/.claude/memory/",
	// Codex, and what most agents share
	"/AGENTS.md", "/AGENTS.override.md", "/AGENTS.local.md", "/AGENT.md", "/SKILL.md", "/mcp.json", "/mcp_config.json",
	"/.agents/", "/.codex/config.toml", "/.codex/skills/", "/.codex/prompts/", "/.codex/memories/",
	// Gemini CLI and Qwen Code
	"/GEMINI.md", "/.gemini/settings.json", "/.gemini/commands/", "/.gemini/skills/",
	"/QWEN.md", "/.qwen/settings.json",
	// Copilot
	"/copilot-instructions.md", ".instructions.md", ".prompt.md", ".chatmode.md", ".agent.md",
	"/.github/instructions/", "/.github/prompts/", "/.github/agents/", "/.github/chatmodes/", "/.github/skills/",
	// Cursor
	"/.cursorrules", "/.cursor/rules/", "/.cursor/commands/", "/.cursor/skills/", "/.cursor/hooks.json",
	// Windsurf and Devin
	"/.windsurfrules", "/global_rules.md", "/.windsurf/rules/", "/.windsurf/skills/", "/.windsurf/workflows/",
	"/.devin/rules/", "/.devin/skills/",
	// Cline
	"/.clinerules", "/.clinerules/", "/.cline/skills/",
	// Kiro
	"/.kiro/steering/", "/.kiro/agents/", "/.kiro/skills/", "/.kiro/settings/",
	// OpenCode
	"/opencode.json", "/opencode.jsonc", "/.opencode/commands/", "/.opencode/agents/", "/.opencode/skills/",
	"/.opencode/command/", "/.opencode/agent/",
}

// workspaceFiles mark an OpenClaw workspace, whose memory folder counts too. In lower case they
// would be ordinary documentation.
var workspaceFiles = []string{"MEMORY.md", "USER.md", "SOUL.md"}

// nameSettings are the settings that make more file names count, in the folder that holds them and below.
var nameSettings = []struct{ folder, file, key string }{
	{".gemini", "settings.json", "fileName"},
	{".gemini", "settings.json", "contextFileName"},
	{".qwen", "settings.json", "fileName"},
	{".codex", "config.toml", "project_doc_fallback_filenames"},
}

// isProjectPath reports whether agents read the file or, if the path ends in a slash, the folder.
func isProjectPath(path string) bool {
	for _, end := range projectPaths {
		if hasSuffixFold(path, end) {
			return true
		}
	}
	return false
}

// leadsToProjectPath reports whether a folder of this name is part of a path that agents read.
func leadsToProjectPath(name string) bool {
	part := "/" + strings.ToLower(name) + "/"
	for _, end := range projectPaths {
		if strings.Contains(end, part) {
			return true
		}
	}
	return name == "memory" || name == ".vscode"
}

// isDependencyFolder reports whether a folder holds other people's code. Among an agent's own
// files, "vendor" is more likely to be the topic of a rule.
func isDependencyFolder(name string, amongAgentFiles bool) bool {
	switch name {
	case ".git", ".hg", ".svn", "node_modules", "bower_components", ".pnpm-store", ".yarn",
		".venv", "site-packages", "__pycache__", ".tox", ".nox", ".terraform", ".gradle":
		return true
	case "vendor", "venv", "Pods":
		return !amongAgentFiles
	}
	return false
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}
