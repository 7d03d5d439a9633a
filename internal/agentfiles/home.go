package agentfiles

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// homePlace is a folder in which an agent keeps things.
type homePlace struct {
	// folder is relative to the home folder, and variable names another place for it.
	folder, variable string
	// globs select the memory, history and configuration. They leave out the files that hold only
	// the agent's own login, and the programs and caches that it downloads.
	globs []string
}

// editorGlobs select from the folder of applications' settings.
var editorGlobs = []string{
	"{Cursor,Windsurf,Kiro,Code,Code - Insiders,VSCodium}/User/{mcp,settings}.json",
	"{Cursor,Windsurf,Kiro}/User/{globalStorage,workspaceStorage/*}/state.vscdb{,.backup}",
	"{Code,Code - Insiders}/User/{prompts,workspaceStorage/*/chatSessions}",
	"*/User/globalStorage/saoudrizwan.claude-dev/{tasks,settings}",
	"Claude/claude_desktop_config.json",
	"opencode/{opencode.json,opencode.jsonc,AGENTS.md,agents,commands}",
}

var homePlaces = []homePlace{
	{".claude", "CLAUDE_CONFIG_DIR", []string{
		"{CLAUDE.md,.claude.json,settings.json,settings.local.json,history.jsonl}",
		"{projects,paste-cache,file-history,backups,plans,todos,tasks,shell-snapshots,session-env,debug}",
		"{rules,skills,commands,agents,output-styles,agent-memory}",
	}},
	{".", "", []string{".claude.json{,.backup}", "{Documents/,}Cline/Rules", "basic-memory"}},
	{".codex", "CODEX_HOME", []string{
		"{AGENTS.md,AGENTS.override.md,config.toml,history.jsonl,*.sqlite}",
		"{sessions,archived_sessions,memories,skills,prompts,shell_snapshots}",
	}},
	{".gemini", "", []string{"{GEMINI.md,settings.json,commands,skills,tmp/*/*.json,tmp/*/{chats,checkpoints,shell_history}}"}},
	{".qwen", "", []string{"{QWEN.md,settings.json,projects,tmp/*/*.json,tmp/*/chats}"}},
	{".cursor", "", []string{"{mcp.json,hooks.json,rules,commands,skills,chats,projects/*/agent-transcripts}"}},
	{".copilot", "", []string{"{instructions,mcp-config.json,session-state}"}},
	{".codeium/windsurf", "", []string{"{memories,mcp_config.json}"}},
	{".kiro", "", []string{"{steering,agents,skills,settings/mcp.json}"}},
	{".agents", "", []string{"skills"}},
	{".openclaw", "OPENCLAW_STATE_DIR", []string{"{agents/*/agent/*.sqlite,agents/*/sessions,memory,workspace*/*.md,workspace*/memory}"}},
	{".claude-mem", "CLAUDE_MEM_DATA_DIR", []string{"{claude-mem.db,chroma/chroma.sqlite3}"}},
	{".mem0", "MEM0_DIR", []string{"history.db"}},
	{".letta", "", []string{"*.db"}},
	{".basic-memory", "", []string{"memory.db"}},
	{".npm/_npx", "", []string{"*/node_modules/@modelcontextprotocol/server-memory/dist/memory.{json,jsonl}"}},
	{".config", "XDG_CONFIG_HOME", editorGlobs},
	{".local/share", "XDG_DATA_HOME", []string{"{mcp-memory/*.db,opencode/storage,opencode/*.db}"}},
	{"Library/Application Support", "", editorGlobs},
	{"Library/Application Support", "", []string{"mcp-memory/*.db"}},
}

// Home returns the files and folders in which agents keep memory, history and configuration for the
// user with this home folder. A place that cannot be searched is among them, so that it is reported.
func Home(home string, getenv func(string) string) []string {
	var paths []string
	for _, place := range homePlaces {
		// What was written before the variable was set is still in the usual folder.
		paths = append(paths, search(filepath.Join(home, place.folder), place.globs)...)
		if place.variable != "" && getenv(place.variable) != "" {
			paths = append(paths, search(getenv(place.variable), place.globs)...)
		}
	}
	if path := getenv("MEMORY_FILE_PATH"); filepath.IsAbs(path) && !isAbsent(path) {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func search(folder string, globs []string) []string {
	if isAbsent(folder) {
		return nil
	}
	var paths []string
	tree := watchedFS{FS: os.DirFS(folder), refused: func(name string) { paths = append(paths, filepath.Join(folder, name)) }}
	for _, glob := range globs {
		matches, _ := doublestar.Glob(tree, glob) // A test holds that the patterns are well-formed.
		for _, match := range matches {
			paths = append(paths, filepath.Join(folder, match))
		}
	}
	return paths
}

// watchedFS reports the paths that a glob would silently pass over for want of permission.
type watchedFS struct {
	fs.FS
	refused func(name string)
}

func (w watchedFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(w.FS, name)
	if errors.Is(err, fs.ErrPermission) {
		w.refused(filepath.Dir(name))
	}
	return info, err
}

func (w watchedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	if errors.Is(err, fs.ErrPermission) {
		w.refused(name)
	}
	return entries, err
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
