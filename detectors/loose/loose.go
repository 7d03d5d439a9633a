// Package loose holds the rules for leads.
package loose

import "github.com/memsweep/memsweep/detectors"

// Rules returns the rules for leads, and the decoders.
func Rules() []detectors.Rule { return nil }

// IsLabel reports whether the name of a key or column announces a credential.
func IsLabel(name []byte) bool { return false }

// Assigned judges the value of a key or column.
func Assigned(name, value []byte) (detectors.Match, bool) { return detectors.Match{}, false }
