package gateway

import (
	"regexp"
	"strings"

	"github.com/memsweep/memsweep/internal/gateway/wire"
	"github.com/memsweep/memsweep/internal/policy"
)

// minCredential is the length from which a configured value is taken for a credential.
const minCredential = 12

// printStderr masks a server's lines together, for the records that span several, and then each alone.
func (g *Gateway) printStderr(server, lines string) {
	for line := range strings.Lines(g.hideRecognised(lines)) {
		g.options.Note(server + ": " + g.hide(strings.TrimSuffix(line, "\n")))
	}
}

// hide makes text that a server had a hand in fit to print. It may repeat any session's data.
func (g *Gateway) hide(text string) string {
	text = g.hideRecognised(text)
	for _, s := range g.liveSessions() {
		if s.vault != nil {
			text = s.vault.Hide(text)
		}
	}
	return text
}

// hideRecognised masks what takes no vault to find.
func (g *Gateway) hideRecognised(text string) string {
	// Secrets go first: a placeholder in the middle of one would hide it from its detector.
	text = g.guard.Mask(g.configured(text))
	if g.redactor == nil {
		return text
	}
	return g.redactor.NewVault(nil).Hide(text)
}

// hideConfigured blanks the servers' own credentials in JSON, or all of it if they stand outside its strings.
func (g *Gateway) hideConfigured(doc []byte) *wire.Node {
	node, err := wire.Parse([]byte(g.configured(string(doc))))
	if err != nil {
		return wire.Raw("null")
	}
	return node
}

func isCredential(name, value string) bool {
	return len(value) >= minCredential && !strings.HasPrefix(value, "/") &&
		regexp.MustCompile(`(?i)token|secret|passw|credential|authorization|cookie|key$`).MatchString(name)
}

// hideCredentials returns a function that blanks the credentials which servers were given.
func hideCredentials(variables map[string]string, servers map[string]policy.Server) func(string) string {
	given := []map[string]string{variables}
	for _, server := range servers {
		given = append(given, server.Env, server.Headers)
	}
	var pairs []string
	for _, settings := range given {
		for name, value := range settings {
			if value = value[strings.LastIndexByte(value, ' ')+1:]; isCredential(name, value) {
				pairs = append(pairs, value, "…")
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace
}
