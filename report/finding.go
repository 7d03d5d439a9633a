package report

import (
	"cmp"

	"github.com/memsweep/memsweep/detectors"
)

// Finding is one occurrence of a secret. A scan can hold millions, so what they have in common
// lies behind shared pointers.
type Finding struct {
	// ID is stable over runs. Secret is equal for equal values. See [Fingerprinter].
	ID, Secret Fingerprint
	Origin     *Origin
	Detector   *Detector
	Tier       detectors.Tier

	// MemoryID is the row's key, or the id that a recognised store's own API accepts.
	MemoryID Text
	Scope    Text
	// Kind is the memory's kind, where the store has one.
	Kind  Text
	Field Text
	// Line and Column count from 1: in the file, or else in the cell.
	Line, Column int

	Sample Text
	// Encoding is that of [detectors.Match.Encoding].
	Encoding string
	// Expires is the expiry that the credential itself states, in Unix seconds, or 0.
	Expires int64
	// IndexCopies counts the copies in full-text indexes that were folded into this finding.
	IndexCopies uint16
	State       State
	// Example marks a well-known documentation value, and TestMode a key for a provider's sandbox.
	Example, TestMode bool
	// ByDesign marks a place that is meant to hold credentials.
	ByDesign bool
	// Baselined marks a finding that a baseline accepts.
	Baselined bool
}

// Origin is the table or file that findings share. Its Source and Table equal those of its [Coverage].
type Origin struct {
	Source Text
	// Table is empty for a file.
	Table Text
	// Store names the recognised store, or is empty.
	Store string
	// UnstableKey says that a MemoryID is a ctid or rowid, which the database may change.
	UnstableKey bool
}

// Detector is what a report keeps of a rule, so that it can be rendered without the rule tables.
type Detector struct {
	Name, Title Text
	// Revoke is the page on which such a credential is revoked, or else a sentence of advice.
	Revoke Text
}

// NewDetector describes a rule. It masks, because a user's own rule comes from a configuration.
func NewDetector(masker Masker, rule *detectors.Rule) *Detector {
	return &Detector{Mask(masker, rule.Name), Mask(masker, rule.Title), Mask(masker, rule.Revoke)}
}

// State says whether a store still serves the record that holds a finding.
type State uint8

// The states, most urgent first.
const (
	// Live is also the state of every record whose store is not recognised.
	Live State = iota
	// Invalidated records were forgotten or superseded, but keep their text.
	Invalidated
	// History is a log, a queue or an earlier version.
	History
)

func (s State) String() string { return [...]string{"live", "invalidated", "history"}[s] }

func (f *Finding) inFile() bool { return f.Origin.Table.IsZero() }

func (d *Detector) title() string { return cmp.Or(d.Title.masked, d.Name.masked) }
