package policy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// Server is an upstream MCP server: a command to start, or a URL to connect to.
type Server struct {
	Command []string          `yaml:"command"`
	Env     map[string]string `yaml:"env"`
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
}

// Resolve returns a copy in which each ${NAME} is replaced by that variable, and each $${NAME} by
// ${NAME}. A variable that is not set is an error.
func (s Server) Resolve(lookup func(name string) (string, bool)) (Server, error) {
	var err error
	reference := regexp.MustCompile(`\$?\$\{[A-Za-z_]\w*\}`)
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(found string) string {
			if found[1] == '$' {
				return found[1:]
			}
			name := found[len("${") : len(found)-len("}")]
			value, ok := lookup(name)
			if !ok && err == nil {
				err = fmt.Errorf("the policy uses the variable %s, which is not set; export it and start again", name)
			}
			return value
		})
	}
	resolved := Server{Command: slices.Clone(s.Command), Env: maps.Clone(s.Env), URL: expand(s.URL), Headers: maps.Clone(s.Headers)}
	for i, word := range resolved.Command {
		resolved.Command[i] = expand(word)
	}
	for _, values := range []map[string]string{resolved.Env, resolved.Headers} {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			values[key] = expand(values[key])
		}
	}
	return resolved, err
}
