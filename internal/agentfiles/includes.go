package agentfiles

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// longestPath keeps the search for the end of an include linear.
const longestPath = 1024

// include is a path that one file makes an agent read too.
type include struct {
	path string
	// fromProject is set if it starts at the project's folder, and not at the including file.
	fromProject bool
	// folder is set if it may name a folder, and glob if it may be a pattern.
	folder, glob bool
}

// spellings returns the path as written, and then without what prose and anchors add to its end.
func (i include) spellings() []string {
	bare, _, _ := strings.Cut(i.path, "#")
	if end := strings.IndexAny(bare, ":)]，。、；：）"); end >= 0 {
		bare = bare[:end]
	}
	bare = strings.TrimRightFunc(bare, func(r rune) bool { return r != '/' && unicode.IsPunct(r) })
	return slices.DeleteFunc(slices.Compact([]string{i.path, bare}), func(path string) bool { return path == "" })
}

// parserFor returns what finds the includes of a file, or nil if its kind has none.
func parserFor(path string) func(text string) []include {
	name := strings.ToLower(filepath.Base(path))
	switch extension := filepath.Ext(name); {
	case name == "opencode.json" || name == "opencode.jsonc":
		return openCodeIncludes
	case extension == ".json" && strings.Contains(path, "/.kiro/agents/"):
		return kiroAgentIncludes
	case extension == ".md" && (name == "skill.md" || strings.Contains(path, "/.github/") || isCopilotFile(name)):
		return func(text string) []include { return proseIncludes(text, true) }
	case extension == name, slices.Contains([]string{"", ".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst"}, extension):
		return func(text string) []include { return proseIncludes(text, false) }
	}
	return nil
}

func isCopilotFile(name string) bool {
	return slices.Contains([]string{".instructions", ".prompt", ".chatmode", ".agent"}, filepath.Ext(strings.TrimSuffix(name, ".md")))
}

// proseIncludes finds @path, Kiro's #[[file:path]] and, if asked, Markdown links, outside code.
func proseIncludes(text string, links bool) []include {
	var includes []include
	for line := range proseLines(text) {
		for at := range len(line) {
			before, rest := line[:at], line[at:min(len(line), at+longestPath)]
			switch {
			case rest[0] == '@' && !endsInWord(before):
				includes = append(includes, include{path: mention(rest[1:])})
			case strings.HasPrefix(rest, "#[[file:"), strings.HasPrefix(rest, "#[[folder:"):
				kind, path, _ := strings.Cut(rest, ":")
				path, _, _ = strings.Cut(path, "]]")
				includes = append(includes, include{path: strings.TrimSpace(path), fromProject: true, folder: kind == "#[[folder"})
			case links && (strings.HasPrefix(rest, "](") || strings.HasPrefix(rest, "]: ")):
				includes = append(includes, include{path: linkTarget(rest[2:])})
			}
		}
	}
	return includes
}

// endsInWord tells the @ of an address from that of an include.
func endsInWord(text string) bool {
	if text == "" {
		return false
	}
	c := text[len(text)-1]
	return c < unicode.MaxASCII && c > ' ' && !strings.ContainsRune(`([*_>"'|`, rune(c))
}

// mention returns the path with which text starts. It ends at a space that has no backslash.
func mention(text string) string {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		path, _, _ := strings.Cut(quoted, `"`)
		return path
	}
	for at, r := range text {
		if unicode.IsSpace(r) && !strings.HasSuffix(text[:at], `\`) {
			text = text[:at]
			break
		}
	}
	return strings.ReplaceAll(text, `\ `, " ")
}

// linkTarget returns the path of a link's destination, or nothing if that is a URL.
func linkTarget(text string) string {
	text, ends := strings.TrimSpace(text), ") \t"
	if inner, ok := strings.CutPrefix(text, "<"); ok {
		text, ends = inner, ">"
	}
	if end := strings.IndexAny(text, ends); end >= 0 {
		text = text[:end]
	}
	target, err := url.Parse(text)
	if err != nil || target.Scheme != "" || target.Host != "" {
		return ""
	}
	// In a repository's Markdown, a leading slash stands for the repository.
	return strings.TrimPrefix(target.Path, "/")
}

func openCodeIncludes(text string) []include {
	var includes []include
	for _, path := range settingValues(text, "instructions") {
		if !strings.Contains(path, "://") {
			includes = append(includes, include{path: path, glob: true})
		}
	}
	return includes
}

func kiroAgentIncludes(text string) []include {
	var includes []include
	for _, rest := range strings.Split(text, `"file://`)[1:] {
		path, _, _ := strings.Cut(rest, `"`)
		includes = append(includes, include{path: path, fromProject: true, glob: true})
	}
	return includes
}

// settingValues returns the string, or the list of strings, that a key is set to. JSON, JSON with
// comments and TOML all write these alike.
func settingValues(text, key string) []string {
	var values []string
	for _, rest := range strings.Split(text, key)[1:] {
		rest = strings.TrimLeft(rest, "\" \t")
		if rest == "" || rest[0] != ':' && rest[0] != '=' {
			continue
		}
		rest, isList := strings.CutPrefix(strings.TrimSpace(rest[1:]), "[")
		for more := true; more && rest != ""; more = isList {
			var value string
			switch rest = strings.TrimLeft(rest, ", \t\r\n"); {
			case strings.HasPrefix(rest, `"`), strings.HasPrefix(rest, "'"):
				value, rest, _ = strings.Cut(rest[1:], rest[:1])
				values = append(values, value)
			case strings.HasPrefix(rest, "/"), strings.HasPrefix(rest, "#"): // A comment.
				_, rest, _ = strings.Cut(rest, "\n")
			default:
				rest = ""
			}
		}
	}
	return values
}
