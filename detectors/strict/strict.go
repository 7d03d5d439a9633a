// Package strict holds the write-path rules: credential formats that are known for certain.
//
// A new format is one entry in the table of providers, with its name among the constants.
package strict

import (
	"slices"
	"strings"

	"github.com/memsweep/memsweep/detectors"
)

// format is one entry of the tables.
type format struct {
	name, title, revoke string
	shapes              []shape
	// probe is for a format that no shape describes.
	probe    func(embedded bool) detectors.Probe
	examples []string
}

// Rules returns every format, the ten core ones among them.
func Rules() []detectors.Rule { return rules(false) }

// EmbeddedRules returns the same formats without their word boundaries. They are for masking names:
// a token inside a file's or table's name is no finding, but must not be shown either.
func EmbeddedRules() []detectors.Rule { return rules(true) }

// IsCore reports whether a detector is one of the ten core formats.
func IsCore(name string) bool {
	switch name {
	case PEMPrivateKey, GitHubToken, AWSAccessKeyID, SlackToken, JWT, URLCredentials,
		AnthropicAPIKey, OpenAIAPIKey, StripeAPIKey, GoogleAPIKey:
		return true
	}
	return false
}

func rules(embedded bool) []detectors.Rule {
	// Where two formats cover the same bytes the earlier wins, so the general ones come last.
	formats := slices.Concat(coreFormats(), modelProviders(), developerServices(), cloudServices(), applications(), generalFormats())
	all := make([]detectors.Rule, len(formats))
	for i, f := range formats {
		all[i] = detectors.Rule{Name: f.name, Title: f.title, Tier: detectors.WritePath, Revoke: f.revoke, Examples: f.examples}
		for _, s := range f.shapes {
			all[i].Probes = append(all[i].Probes, s.probe(embedded))
		}
		if f.probe != nil {
			all[i].Probes = append(all[i].Probes, f.probe(embedded))
		}
	}
	return all
}

// entry makes a format of shapes. Its examples are separated by spaces.
func entry(name, title, revoke, examples string, shapes ...shape) format {
	return format{name: name, title: title, revoke: revoke, shapes: shapes, examples: strings.Fields(examples)}
}
