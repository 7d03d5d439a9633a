package policy

import (
	"slices"
	"strings"

	"github.com/memsweep/memsweep/internal/wildcard"
	"github.com/memsweep/memsweep/redact"
)

// Tool identifies a tool of an upstream server.
type Tool struct {
	Server string
	// Name is empty for what a server sends outside tool calls, such as resources and logs.
	Name string
	// Shared says that another server offers, or may offer, a tool of this name.
	Shared bool
}

// String returns the name by which a policy knows the tool.
func (t Tool) String() string { return "mcp:" + t.Server + "/" + t.Name }

// trustedBy reports whether a glob that lifts a protection names the tool. A bare name must lead
// to one server, or a second server would gain the trust by copying the name.
func (t Tool) trustedBy(glob string) bool {
	if strings.ContainsAny(glob, ":/") {
		// A server could put another's name into that of its tool, as in "x/mcp:other/send".
		return wildcard.Match(glob, Tool{Server: t.Server, Name: strings.NewReplacer(":", "_", "/", "_").Replace(t.Name)}.String())
	}
	return strings.TrimSpace(glob) == "*" || t.Name != "" && !t.Shared && wildcard.Match(glob, t.Name)
}

// Exempts reports whether the content guard leaves the tool's arguments and results alone.
func (s *Secrets) Exempts(tool Tool) bool { return slices.ContainsFunc(s.ExceptTools, tool.trustedBy) }

// Covers reports whether the context guard applies to the agent. An agent that has no name might
// be any of those listed, so it is covered.
func (r *Redact) Covers(agent string) bool {
	return r != nil && (r.Agents == nil || agent == "" || wildcard.Any(r.Agents, agent))
}

// Guards reports whether the tool's results are masked. What a server sends outside tool calls can
// repeat any result, so it is masked unless the whole server is excepted.
func (r *Redact) Guards(tool Tool) bool {
	if r == nil || slices.ContainsFunc(r.ExceptTools, tool.trustedBy) {
		return false
	}
	return r.Tools == nil || tool.Name == "" || wildcard.Any(r.Tools, tool.String()) || wildcard.Any(r.Tools, tool.Name)
}

// Restores returns what restoreTo grants the tool. With no grant, it gets placeholders.
func (r *Redact) Restores(tool Tool) []redact.Grant {
	if r == nil {
		return nil
	}
	var grants []redact.Grant
	for _, entry := range r.RestoreTo {
		if tool.trustedBy(entry.Tool) {
			grants = append(grants, entry.Grant)
		}
	}
	return grants
}
