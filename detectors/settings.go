package detectors

// Settings is the part of the configuration's secrets section that decides what is a finding.
// The zero value is the default.
type Settings struct {
	// Formats is "all" (or empty), or "core" to make every format but the ten core ones loose.
	Formats  string    `yaml:"formats"`
	Patterns []Pattern `yaml:"patterns"`
	Allow    []Allow   `yaml:"allow"`
}

// Pattern is a user's own detector.
type Pattern struct {
	Name string `yaml:"name"`
	// Regex is in RE2 syntax and must not match the empty string.
	Regex string `yaml:"regex"`
	// Tier is write-path when empty.
	Tier Tier `yaml:"tier"`
}

// Allow accepts the findings that meet all of its conditions. It needs at least one.
type Allow struct {
	// Detector is a detector's name.
	Detector string `yaml:"detector"`
	// Regex is searched for in the matched text.
	Regex string `yaml:"regex"`
	// Path is a glob for the file. An entry that has one never applies to a guard.
	Path   string `yaml:"path"`
	Reason string `yaml:"reason"`
}
