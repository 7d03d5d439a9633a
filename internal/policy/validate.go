package policy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/loose"
	"github.com/memsweep/memsweep/detectors/pii"
	"github.com/memsweep/memsweep/detectors/strict"
	"github.com/memsweep/memsweep/redact"
)

func (p *Policy) validate(at lines) error {
	if at["version"] != 0 && p.Version != Version {
		return at.errorf("version", "must be %d; a later one needs a newer memsweep", Version)
	}
	faults := []error{p.Secrets.validate(at), p.validateNames(at), p.Data.Redact.validate(at)}
	for _, name := range slices.Sorted(maps.Keys(p.Servers)) {
		faults = append(faults, p.Servers[name].validate(at, name))
	}
	return cmp.Or(faults...)
}

// validateNames checks the names that patterns take and that allow entries refer to.
func (p *Policy) validateNames(at lines) error {
	if len(p.Secrets.Patterns)+len(p.Secrets.Allow) == 0 {
		return nil
	}
	names := builtInNames()
	for i, pattern := range p.Secrets.Patterns {
		if slices.Contains(names, pattern.Name) || !regexp.MustCompile(`^[\w.-]+$`).MatchString(pattern.Name) {
			return at.errorf(index("secrets.patterns", i)+".name", "must be letters, digits and hyphens, and no built-in detector's name")
		}
	}
	for _, pattern := range p.Secrets.Patterns {
		names = append(names, pattern.Name)
	}
	for _, pattern := range cmp.Or(p.Data.Redact, &Redact{}).Patterns {
		names = append(names, pattern.Name)
	}
	for i, allow := range p.Secrets.Allow {
		if allow.Detector != "" && !slices.Contains(names, allow.Detector) {
			return at.errorf(index("secrets.allow", i)+".detector", "names no detector; see 'scan-secrets detectors'")
		}
	}
	return nil
}

func (s *Secrets) validate(at lines) error {
	if s.Formats != "" && s.Formats != "all" && s.Formats != "core" {
		return at.errorf("secrets.formats", "must be all or core")
	}
	for i, pattern := range s.Patterns {
		place := index("secrets.patterns", i)
		if !slices.Contains([]detectors.Tier{"", detectors.WritePath, detectors.Loose}, pattern.Tier) {
			return at.errorf(place+".tier", "must be write-path or loose")
		}
		if err := checkPattern(at, place, pattern.Name, pattern.Regex); err != nil {
			return err
		}
	}
	for i, allow := range s.Allow {
		place := index("secrets.allow", i)
		if allow.Detector == "" && allow.Regex == "" && allow.Path == "" {
			return at.errorf(place, "would allow everything; give it a detector, a regex or a path")
		}
		if !doublestar.ValidatePattern(allow.Path) {
			return at.errorf(place+".path", "is not a valid glob; close its brackets and braces")
		}
		if allow.Regex != "" {
			if err := checkRegex(at, place+".regex", allow.Regex); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Server) validate(at lines, name string) error {
	place := member("servers", name)
	switch {
	case !regexp.MustCompile(`^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$`).MatchString(name):
		return at.errorf(place, "needs another name: letters and digits, joined by single hyphens or underscores")
	case (len(s.Command) == 0) == (s.URL == ""):
		return at.errorf(place, "needs either a command or a url")
	case s.URL == "" && len(s.Headers) > 0:
		return at.errorf(place+".headers", "goes with a url; a command takes env")
	case s.URL != "" && len(s.Env) > 0:
		return at.errorf(place+".env", "goes with a command; a url takes headers")
	case s.URL != "" && !regexp.MustCompile(`^(?i:https?://.|\$\{)`).MatchString(s.URL):
		return at.errorf(place+".url", "must start with https:// or http://")
	}
	return nil
}

func (r *Redact) validate(at lines) error {
	const section = "data.redact."
	if r == nil {
		return nil
	}
	for i, name := range r.Detectors {
		if _, err := (redact.Config{Detectors: []string{name}}).Rules(); err != nil {
			return at.errorf(index(section+"detectors", i), "is an %v", err)
		}
	}
	for i, field := range r.Fields {
		if err := redact.CheckField(field); err != nil {
			return at.errorf(index(section+"fields", i), "is an %v", err)
		}
	}
	for i, pattern := range r.Patterns {
		if err := checkPattern(at, index(section+"patterns", i), pattern.Name, pattern.Regex); err != nil {
			return err
		}
	}
	faults := []error{checkNotEmpty(at, section+"agents", r.Agents), checkNotEmpty(at, section+"tools", r.Tools)}
	for i, entry := range r.RestoreTo {
		place := index(section+"restoreTo", i)
		if strings.TrimSpace(entry.Tool) == "" {
			return at.errorf(place, "needs a tool")
		}
		faults = append(faults, checkNotEmpty(at, place+".kinds", entry.Kinds), checkNotEmpty(at, place+".arguments", entry.Arguments))
	}
	return cmp.Or(faults...)
}

func checkNotEmpty(at lines, place string, list []string) error {
	if list != nil && len(list) == 0 {
		return at.errorf(place, "is empty, which could mean all or none; leave it out to mean all")
	}
	return nil
}

func checkPattern(at lines, place, name, regex string) error {
	if strings.TrimSpace(name) == "" || regex == "" {
		return at.errorf(place, "needs a name and a regex")
	}
	return checkRegex(at, place+".regex", regex)
}

func checkRegex(at lines, place, regex string) error {
	compiled, err := detectors.CompileRegex(regex)
	if err != nil {
		return at.errorf(place, "must be corrected, as %v", err)
	}
	if compiled.MatchString("") {
		return at.errorf(place, "matches the empty string; make it need at least one character")
	}
	return nil
}

// builtInNames lists the detectors that a pattern may not be named after.
func builtInNames() []string {
	names := pii.Names()
	for _, rule := range slices.Concat(strict.Rules(), loose.Rules()) {
		if rule.Decode == nil {
			names = append(names, rule.Name)
		}
	}
	return names
}
