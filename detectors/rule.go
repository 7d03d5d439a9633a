// Package detectors is the matching engine. One pass over a text finds the candidates of all
// rules, and each rule then checks its own. The rule tables are in the packages strict, loose
// and pii.
//
// An [Engine] is immutable and safe for concurrent use.
package detectors

// Tier says what a match means for a write.
type Tier string

// The tiers, strongest first.
const (
	// WritePath is a known credential format. The guard rejects it.
	WritePath Tier = "write-path"
	// Loose is a lead for a reviewer. It never blocks a write.
	Loose Tier = "loose"
	// PII is personal data. It never blocks a write.
	PII Tier = "pii"
)

// Rule is one detector. Where secrets overlap, the stronger tier wins, then the higher Rank, then
// the one that starts first, then the longer one, then the rule that was listed first.
type Rule struct {
	// Name is the stable identifier, such as "github-token".
	Name string
	// Title names what is found, for people.
	Title string
	Tier  Tier
	Rank  int
	// Revoke is the page on which such a credential is revoked, or else a sentence of advice.
	Revoke string
	// Probes are the ways in which the rule finds a match.
	Probes []Probe
	// Examples must match. They are templates, as in "ghp_«A36»", so that no token is stored.
	Examples []string
	// ReadsRawJSON promises that the rule finds in JSON as it is written whatever it finds in the
	// decoded strings, the escapes \u, \/, \b and \f aside. Most JSON then need not be parsed.
	ReadsRawJSON bool
	// Decode makes the rule a decoder. What its probes find are then regions of encoded text, which
	// the engine decodes and searches again, and Name is the name of the encoding.
	Decode Step

	order int
}

// Step decodes a leading part of src, appends the result to dst and says how many bytes it used,
// at least one. Within one step, positions in the result must be in proportion to those in src.
type Step func(dst, src []byte) (decoded []byte, used int)

// MaxDecodeDepth is the number of encodings, one inside another, that are undone.
const MaxDecodeDepth = 3

// Probe pairs the places that are worth a look with the check to run there, in ascending order.
// InRun and AtRun each exclude the other kinds of candidate.
type Probe struct {
	// Anchors are literals: each occurrence of one is a candidate.
	Anchors []string
	// IgnoreCase makes the ASCII letters of the anchors match in either case.
	IgnoreCase bool
	// InRun limits the candidates to those from which at least [MinRun] token bytes go on (see
	// [IsRunByte]). Prose has few such runs, so these anchors cost next to nothing.
	// They must be three or more token bytes, and their case counts.
	InRun bool
	// AtRun makes a candidate of the first byte of each such run.
	AtRun bool
	// AtNumber makes a candidate of the first byte of each run of ASCII digits.
	AtNumber bool
	Check    Check
}

// Check examines the candidate that starts at text[at]. It may look to either side, and appends
// what it finds to dst; the engine fills in Rule and Tier. A check that also serves rules listed
// after its own sets Rule to one that has the right Name.
//
// The probe is offered no further candidate before resume. A check that reads an unbounded
// stretch of text must return its end, which is what keeps the cost linear.
type Check func(dst []Match, text []byte, at int) (found []Match, resume int)

// MinRun is the length from which a run of token bytes counts for [Probe.InRun] and [Probe.AtRun].
// A run of nothing but lower-case hex, a hash or an id, never counts.
const MinRun = 20

// IsRunByte reports whether c is a token byte: an ASCII letter or digit, or one of + - . / _.
func IsRunByte(c byte) bool { return runBytes[c] }

var runBytes = func() (table [256]bool) {
	for _, c := range "+-./_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" {
		table[c] = true
	}
	return table
}()
