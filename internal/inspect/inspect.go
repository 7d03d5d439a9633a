// Package inspect finds the secrets in one value, be it text or JSON, under the user's settings.
// The scanner and the guard both decide through it, which is why their verdicts agree.
package inspect

import (
	"github.com/memsweep/memsweep/detectors"
)

// Scope says which tiers an inspector looks for.
type Scope struct {
	// Loose adds the leads and the decoders to the write-path rules.
	Loose bool
	// Extra rules run too, such as those for personal data.
	Extra []detectors.Rule
}

// Inspector is immutable and safe for concurrent use.
type Inspector struct{}

// Hit is one finding in a value. It holds unmasked data, and is valid as long as the value is.
type Hit struct {
	// Match lies in Text.
	Match detectors.Match
	// Text is the value itself or, in JSON, the decoded key or string.
	Text []byte
	// Field is the field's name followed by the JSON path, as in "source.notes[2]". Mask it.
	Field string
	// Span and Secret are those of Match, in the value as it is written.
	Span, Secret detectors.Span
}

// New checks the settings and builds an inspector.
func New(settings detectors.Settings, scope Scope) (*Inspector, error) { panic("pending") }

// Rules lists the rules in force.
func (in *Inspector) Rules() []detectors.Rule { panic("pending") }

// Value appends the hits in value to dst, in order. A clean value allocates nothing.
//
// JSON is decoded and walked to every key and leaf, JSON inside strings too; anything else is
// text. The name of the field, which may be empty, starts each hit's path and counts as a label:
// the value of a field named "password" is a lead.
//
// An error says that a limit was passed. The hits that were found still stand.
func (in *Inspector) Value(dst []Hit, field string, value []byte) ([]Hit, error) { panic("pending") }

// Text is like Value for a piece of plain text, which is never taken for JSON.
func (in *Inspector) Text(dst []Hit, field string, text []byte) []Hit { panic("pending") }

// Screen makes one pass over data and appends the indexes of the cells that need [Inspector.Value],
// ascending. The cells ascend in data and do not overlap. It knows no field names, so the cells
// of a field for which [Inspector.IsLabel] holds need Value whatever it says.
func (in *Inspector) Screen(dst []int, data []byte, cells []detectors.Span) []int { panic("pending") }

// IsLabel reports whether the name of a field announces a credential.
func (in *Inspector) IsLabel(field string) bool { panic("pending") }

// Allowed reports whether an allow entry accepts the hit. The path is empty outside files.
func (in *Inspector) Allowed(hit *Hit, path string) bool { panic("pending") }

// Mask returns a name or message with every match replaced by its sample. Neither the allow list
// nor the scope's tiers narrow it.
func (in *Inspector) Mask(text string) string { panic("pending") }
