package redact

import (
	"errors"
	"fmt"
	"strings"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/pii"
)

// Personal is the entry of [Config.Fields] for the usual keys of names, addresses, birth
// dates, phone numbers and e-mail addresses in English, Japanese and Portuguese.
const Personal = "@personal"

// Config says what is masked. The zero value runs the default detectors.
type Config struct {
	// Detectors names the built-in detectors to run. Nil means all but "ip".
	Detectors []string `yaml:"detectors"`
	// Fields are globs for the JSON keys and the columns whose values are masked, or [Personal].
	Fields   []string  `yaml:"fields"`
	Patterns []Pattern `yaml:"patterns"`
}

// Pattern is a user's own detector. Its placeholders are named after it.
type Pattern struct {
	Name string `yaml:"name"`
	// Regex is in RE2 syntax and must not match the empty string.
	Regex string `yaml:"regex"`
}

// Grant limits what [Vault.Restore] puts back. The zero value sets no limit.
type Grant struct {
	// Kinds are globs for the kinds of placeholder, such as "EMAIL".
	Kinds []string `yaml:"kinds"`
	// Arguments are globs for the top-level keys of the arguments.
	Arguments []string `yaml:"arguments"`
}

// Rules returns the chosen detectors and the patterns, as rules for the engine.
func (c Config) Rules() (rules []detectors.Rule, err error) {
	if c.Detectors == nil || len(c.Detectors) > 0 {
		if rules, err = pii.Rules(c.Detectors...); err != nil {
			return nil, err
		}
	}
	for i, pattern := range c.Patterns {
		rule, err := detectors.RegexRule(pattern.Name, pattern.Regex, detectors.PII)
		if err != nil {
			return nil, fmt.Errorf("pattern %d: %w", i+1, err)
		}
		rule.Revoke = pii.Advice
		rules = append(rules, rule)
	}
	return rules, nil
}

// CheckField reports an entry that cannot stand in [Config.Fields].
func CheckField(field string) error {
	field = strings.TrimSpace(field)
	if field == "" || field[0] == '@' && !strings.EqualFold(field, Personal) {
		return errors.New("unknown field; give a key, a glob or " + Personal + ` (write a key that starts with "@" as "?key")`)
	}
	return nil
}
