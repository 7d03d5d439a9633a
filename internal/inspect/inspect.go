// Package inspect finds the secrets in one value, be it text or JSON, under the user's settings.
// The scanner and the guard both decide through it, which is why their verdicts agree.
package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/loose"
	"github.com/memsweep/memsweep/detectors/strict"
)

// Scope says which tiers an inspector looks for.
type Scope struct {
	// Loose adds the leads and the decoders to the write-path rules.
	Loose bool
	// Extra rules run too, such as those for personal data.
	Extra []detectors.Rule
}

// Inspector is immutable and safe for concurrent use.
type Inspector struct {
	rules  []detectors.Rule
	engine *detectors.Engine
	// assignment is the rule for a labelled value. It is nil where leads are not wanted.
	assignment *detectors.Rule
	// alwaysWalk is set for rules that are not known to see in raw JSON what they see in its strings.
	// walkEscaped is set for added rules that do, but for which all but the commonest escapes matter.
	alwaysWalk, walkEscaped bool
	allow                   []allowEntry
	masker                  func() *detectors.Engine
}

// New checks the settings and builds an inspector.
func New(settings detectors.Settings, scope Scope) (*Inspector, error) {
	formats, err := formatRules(settings.Formats)
	if err != nil {
		return nil, err
	}
	leads := loose.Rules()
	builtIn := slices.Concat(formats, leads)
	custom, err := patternRules(settings.Patterns, builtIn)
	if err != nil {
		return nil, err
	}
	added := slices.Concat(custom, scope.Extra)
	in := &Inspector{rules: slices.Concat(builtIn, added), walkEscaped: len(added) > 0}
	in.alwaysWalk = slices.ContainsFunc(added, func(r detectors.Rule) bool { return !r.ReadsRawJSON })
	if in.allow, err = allowEntries(settings.Allow); err != nil {
		return nil, err
	}
	if !scope.Loose {
		in.rules = slices.DeleteFunc(in.rules, func(r detectors.Rule) bool { return r.Tier == detectors.Loose })
	}
	if in.engine, err = detectors.New(in.rules); err != nil {
		return nil, err
	}
	in.rules = slices.DeleteFunc(in.rules, func(r detectors.Rule) bool { return r.Decode != nil })
	if i := slices.IndexFunc(in.rules, func(r detectors.Rule) bool { return r.Name == loose.KeyAssignment }); i >= 0 {
		in.assignment = &in.rules[i]
	}
	in.masker = sync.OnceValue(func() *detectors.Engine {
		// These rules, but for their boundaries, have passed the same checks above.
		engine, _ := detectors.New(slices.Concat(strict.EmbeddedRules(), leads, added))
		return engine
	})
	return in, nil
}

// Rules lists the rules in force.
func (in *Inspector) Rules() []detectors.Rule { return in.rules }

func formatRules(formats string) ([]detectors.Rule, error) {
	rules := strict.Rules()
	switch formats {
	case "", "all":
	case "core":
		for i := range rules {
			if !strict.IsCore(rules[i].Name) {
				rules[i].Tier = detectors.Loose
			}
		}
	default:
		return nil, errors.New("secrets.formats must be all or core")
	}
	return rules, nil
}

func patternRules(patterns []detectors.Pattern, builtIn []detectors.Rule) ([]detectors.Rule, error) {
	var rules []detectors.Rule
	for i, pattern := range patterns {
		rule, err := patternRule(pattern, builtIn)
		if err != nil {
			return nil, fmt.Errorf("secrets.patterns[%d]: %w", i, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func patternRule(pattern detectors.Pattern, builtIn []detectors.Rule) (detectors.Rule, error) {
	tier := cmp.Or(pattern.Tier, detectors.WritePath)
	switch {
	case pattern.Name == "" || len(pattern.Name) > 64 || strings.ContainsFunc(pattern.Name, unfitForName):
		return detectors.Rule{}, errors.New("the name must be 1 to 64 ASCII letters, digits, hyphens, dots or underscores")
	case slices.ContainsFunc(builtIn, func(r detectors.Rule) bool { return r.Name == pattern.Name && r.Decode == nil }):
		return detectors.Rule{}, errors.New("the name belongs to a built-in detector; choose another")
	case tier != detectors.WritePath && tier != detectors.Loose:
		return detectors.Rule{}, errors.New("the tier must be write-path or loose")
	}
	return detectors.RegexRule(pattern.Name, pattern.Regex, tier)
}

func unfitForName(r rune) bool {
	return r >= utf8.RuneSelf || r == '/' || r == '+' || !detectors.IsRunByte(byte(r))
}

// Mask returns a name or message with every match replaced by its sample. Neither the allow list
// nor the scope's tiers narrow it, and it also masks a token that is part of a longer name.
func (in *Inspector) Mask(text string) string {
	// The engine only reads, and a copy of each name would be most of the cost of masking it.
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	matches := in.masker().Find(nil, data)
	if len(matches) == 0 {
		return text
	}
	var masked strings.Builder
	at := 0
	for i := range matches {
		masked.WriteString(text[at:matches[i].Start])
		masked.WriteString(matches[i].Sample(data))
		at = matches[i].End
	}
	masked.WriteString(text[at:])
	return masked.String()
}
