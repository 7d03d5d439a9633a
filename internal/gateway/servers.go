package gateway

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/policy"
)

// separator joins a server's name to those of its tools and prompts.
const separator = "__"

// configureServers makes the policy's servers, in the order of their names.
func (g *Gateway) configureServers() error {
	variables := map[string]string{}
	for _, entry := range g.options.Environment {
		if name, value, _ := strings.Cut(entry, "="); !isOwnVariable(name) && !g.options.Callers.appearIn(value) {
			variables[name] = value
		}
	}
	inherited := maps.Clone(variables)
	servers, err := g.resolveServers(func(variable string) (string, bool) {
		value, ok := variables[variable]
		// What the policy hands to one server is not for the others.
		if isCredential(variable, value) {
			delete(inherited, variable)
		}
		return value, ok
	})
	if err != nil {
		return err
	}
	g.configured = hideCredentials(variables, servers)
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		server, env := servers[name], maps.Clone(inherited)
		maps.Copy(env, server.Env)
		config := upstream.Config{
			Name: name, Command: server.Command, Env: []string{}, URL: server.URL, Headers: server.Headers,
			Version: g.options.Version, Timeout: g.options.Timeout, Notify: g.relayNotice,
			Stderr:  func(lines string) { g.printStderr(name, lines) },
			Trouble: func(err error) { g.options.Say(g.hide(err.Error())) },
		}
		for variable, value := range env {
			config.Env = append(config.Env, variable+"="+value)
		}
		g.servers = append(g.servers, upstream.New(config))
	}
	return nil
}

func (g *Gateway) resolveServers(lookup func(string) (string, bool)) (map[string]policy.Server, error) {
	servers := map[string]policy.Server{}
	for _, name := range slices.Sorted(maps.Keys(g.options.Policy.Servers)) {
		var err error
		if servers[name], err = g.options.Policy.Servers[name].Resolve(lookup); err != nil {
			return nil, fmt.Errorf("server %s: %w", name, err)
		}
	}
	if len(g.options.Command) > 0 {
		if _, taken := servers["default"]; taken {
			return nil, errors.New("the policy already has a server named default; rename it, or drop the command after --")
		}
		servers["default"] = policy.Server{Command: g.options.Command}
	}
	return servers, nil
}

func isOwnVariable(name string) bool {
	return name == TokensVariable || strings.HasPrefix(name, "MEMSWEEP_")
}

// exposedName is the name under which clients know a server's tool or prompt.
func (g *Gateway) exposedName(server *upstream.Server, name string) string {
	if len(g.servers) == 1 {
		return name
	}
	return server.Name() + separator + name
}

// route undoes exposedName. It gives a nil server for a name that has no server's prefix.
func (g *Gateway) route(exposed string) (server *upstream.Server, name string) {
	if len(g.servers) == 1 {
		return g.servers[0], exposed
	}
	for _, candidate := range g.servers {
		rest, ok := strings.CutPrefix(exposed, candidate.Name()+separator)
		if ok && (server == nil || len(rest) < len(name)) {
			server, name = candidate, rest
		}
	}
	return server, name
}

// toolOf identifies a tool to the policy.
func (g *Gateway) toolOf(server *upstream.Server, name string) policy.Tool {
	shared := name != "" && slices.ContainsFunc(g.servers, func(other *upstream.Server) bool {
		offered, known := other.Offers(name)
		return other != server && (offered || !known)
	})
	return policy.Tool{Server: server.Name(), Name: name, Shared: shared}
}
