// Package redact replaces personal data with placeholders such as [[PII:EMAIL:3]] before a model
// reads it, and puts the values back for the tools that may have them:
//
//	redactor, err := redact.New(redact.Config{Fields: []string{redact.Personal}})
//	vault := redactor.NewVault(nil) // One for each session.
//	masked, counts, err := vault.Mask(result)
//	arguments, restored, err := vault.Restore(arguments)
//
// Only the masked bytes change, and valid JSON stays valid. After an error nothing may be passed
// on. No error quotes a value. The form of a placeholder is stable.
package redact

import (
	"fmt"
	"strings"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/pii"
)

// The limits. Past one, a call fails and leaves the vault as it was.
const (
	// MaxSize is the most bytes in one part of a result.
	MaxSize = 256 << 20
	// MaxLeaves is the most values, cells and keys in one call. Keys in plain lower case may not count.
	MaxLeaves = 16_000_000
	// MaxLayers is how often JSON or CSV may be wrapped in a string of another.
	MaxLayers = 16
	// MaxValues and MaxValueBytes bound a vault.
	MaxValues     = 1_000_000
	MaxValueBytes = 64 << 20
)

// The errors for a passed limit.
var (
	ErrTooLarge  = fmt.Errorf("the data is over %d MiB or %d values, too much to mask; ask for less of it", MaxSize>>20, MaxLeaves)
	ErrTooDeep   = fmt.Errorf("the data is wrapped in more than %d layers of strings, too many to mask; ask for it in a simpler form", MaxLayers)
	ErrVaultFull = fmt.Errorf("the vault is full (%d values or %d MiB); ask for less data, or start a new session", MaxValues, MaxValueBytes>>20)
)

// Redactor holds a checked [Config]. It is immutable and safe for concurrent use.
type Redactor struct {
	// engine is nil in the redactor of [Defuse].
	engine *detectors.Engine
	// kinds maps a rule's name to the kind of its placeholders.
	kinds       map[string]string
	builtIn     []string
	fields      fields
	hasPatterns bool
}

// New checks a configuration.
func New(config Config) (*Redactor, error) {
	rules, err := config.Rules()
	if err != nil {
		return nil, err
	}
	r := &Redactor{kinds: pii.Kinds(), builtIn: pii.Names(), hasPatterns: len(config.Patterns) > 0}
	if r.engine, err = detectors.New(rules); err != nil {
		return nil, err
	}
	for _, pattern := range config.Patterns {
		if r.kinds[pattern.Name] == "" {
			r.kinds[pattern.Name] = kindOf(pattern.Name)
		}
	}
	for _, field := range config.Fields {
		if err := CheckField(field); err != nil {
			return nil, err
		}
		if strings.EqualFold(strings.TrimSpace(field), Personal) {
			r.fields.personal = true
		} else {
			r.fields.globs = append(r.fields.globs, unify(field))
		}
	}
	return r, nil
}
