package gateway

import (
	"crypto/subtle"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// TokensVariable is the environment variable that names the callers of the HTTP side.
const TokensVariable = "MCP_GUARD_TOKENS"

const minToken = 16

// Callers are those who may use the HTTP side, each known by a bearer token.
type Callers []caller

type caller struct{ name, token string }

// ParseCallers reads NAME=TOKEN entries, separated by commas or white space. Errors quote neither half.
func ParseCallers(text string) (Callers, error) {
	const example = TokensVariable + `="alice=$(openssl rand -hex 24)"`
	var callers Callers
	for i, entry := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		name, token, _ := strings.Cut(entry, "=")
		if name == "" || len(token) < minToken {
			return nil, fmt.Errorf("entry %d of %s is not a name, = and a token of %d characters or more; write %s", i+1, TokensVariable, minToken, example)
		}
		if slices.ContainsFunc(callers, func(c caller) bool { return c.name == name || c.token == token }) {
			return nil, fmt.Errorf("entry %d of %s repeats a name or a token; give each caller its own", i+1, TokensVariable)
		}
		callers = append(callers, caller{name, token})
	}
	if len(callers) == 0 {
		return nil, fmt.Errorf("--listen needs a bearer token for each caller; set %s", example)
	}
	return callers, nil
}

// identify returns the name of the caller whose token is in an Authorization header.
func (callers Callers) identify(authorization string) (name string, ok bool) {
	scheme, token, _ := strings.Cut(authorization, " ")
	for _, c := range callers {
		if subtle.ConstantTimeCompare([]byte(c.token), []byte(strings.TrimSpace(token))) == 1 {
			name, ok = c.name, true
		}
	}
	return name, ok && strings.EqualFold(scheme, "Bearer")
}

func (callers Callers) appearIn(text string) bool {
	return slices.ContainsFunc(callers, func(c caller) bool { return strings.Contains(text, c.token) })
}
