package report

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/memsweep/memsweep/detectors"
)

// MaxShards is the largest number of shards of one scan.
const MaxShards = 10_000

// Load reads a JSON report of any version up to [SchemaVersion], and ignores the keys that it does
// not know. Anyone may have edited the file, so all its text is masked again, and no error quotes it.
func Load(input io.Reader, masker Masker) (*Report, error) {
	l := &loader{masker: masker, texts: map[string]Text{}, origins: map[Origin]*Origin{}, detectors: map[string]*Detector{}}
	stored := storedReport{Findings: findingList{loader: l}, Gone: findingList{loader: l}}
	err := json.UnmarshalRead(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), &stored)
	if stored.SchemaVersion > SchemaVersion {
		return nil, fmt.Errorf("it has schema version %d and this release reads up to %d; upgrade memsweep", stored.SchemaVersion, SchemaVersion)
	}
	if err != nil {
		return nil, loadError(err)
	}
	if stored.SchemaVersion < 1 || stored.Findings.findings == nil {
		return nil, errors.New("it is not a memsweep report; make one with scan-secrets -o report.json")
	}
	r, err := l.report(&stored)
	if err != nil {
		return nil, loadError(err)
	}
	return r, nil
}

// invalidKey names a key whose value no report can have.
type invalidKey string

func (k invalidKey) Error() string { return fmt.Sprintf("%q has an invalid value", string(k)) }

func loadError(err error) error {
	const remedy = "make a new one with scan-secrets -o report.json"
	var (
		unreadable *fs.PathError
		invalid    invalidKey
		syntax     *jsontext.SyntacticError
		meaning    *json.SemanticError
		offset     int64
	)
	switch {
	case errors.As(err, &unreadable):
		return fmt.Errorf("%w; name a JSON report", unreadable.Err)
	case errors.As(err, &invalid):
		return fmt.Errorf("the key %w; %s", invalid, remedy)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("it is empty or cut short; " + remedy)
	case errors.As(err, &syntax):
		offset = syntax.ByteOffset
	case errors.As(err, &meaning):
		offset = meaning.ByteOffset
	}
	return fmt.Errorf("it is not a JSON report (see byte %d); %s", offset, remedy)
}

// loader makes findings share what they have in common, as a scanner does.
type loader struct {
	masker    Masker
	texts     map[string]Text
	origins   map[Origin]*Origin
	detectors map[string]*Detector
}

// text masks a string that is likely to occur again.
func (l *loader) text(s string) Text {
	const remembered = 1 << 16
	text, ok := l.texts[s]
	if !ok {
		if text = Mask(l.masker, s); len(l.texts) < remembered {
			l.texts[s] = text
		}
	}
	return text
}

func (l *loader) detector(name string) *Detector {
	if l.detectors[name] == nil {
		l.detectors[name] = &Detector{Name: l.text(name)}
	}
	return l.detectors[name]
}

func (l *loader) report(s *storedReport) (*Report, error) {
	r := &Report{
		Findings: s.Findings.findings, Tool: l.text(s.Tool.Name).masked, Version: l.text(s.Tool.Version).masked,
		Config: l.text(s.Settings.Config), PII: s.Settings.PII, FailOn: s.Settings.FailOn,
	}
	if !slices.Contains(Thresholds(), r.threshold()) {
		return nil, invalidKey("fail_on")
	}
	if s.KeyID != (storedFingerprint{}) {
		r.KeyID = Fingerprint(s.KeyID).String()
	}
	if shard := s.Shard; shard != nil {
		if shard.Index < 1 || shard.Index > shard.Count || shard.Count > MaxShards {
			return nil, invalidKey("shard")
		}
		r.Shard = Shard{shard.Index, shard.Count, Fingerprint(shard.Scan)}
	}
	if s.Baseline != nil {
		r.Baseline = &Baseline{l.text(s.Baseline.Name), int(s.Baseline.Size), s.Gone.findings, int(s.Baseline.Unchecked)}
	}
	for _, input := range s.Settings.Inputs {
		r.Inputs = append(r.Inputs, l.text(input))
	}
	for _, d := range s.Detectors {
		*l.detector(d.Name) = Detector{l.text(d.Name), l.text(d.Title), l.text(d.Revoke)}
	}
	for _, n := range s.Notes {
		r.Notes = append(r.Notes, Note{l.text(n.Source), l.text(n.Text)})
	}
	for _, c := range s.Coverage {
		if c.Status != Read && c.Status != Skipped && c.Status != Failed {
			return nil, invalidKey("status")
		}
		r.Coverage = append(r.Coverage, Coverage{
			Source: l.text(c.Source), Table: l.text(c.Table), Store: l.text(c.Store).masked, Rows: max(c.Rows, 0),
			Status: c.Status, Reason: l.text(c.Reason), Encrypted: max(c.Encrypted, 0), Allowed: max(c.Allowed, 0),
			Narrowed: c.Narrowed, OtherShard: c.OtherShard,
		})
	}
	if !s.Summary.Complete && r.Complete() {
		r.Coverage = append(r.Coverage, Coverage{Status: Failed, Reason: Text{"the report does not say that its scan was complete; scan again"}})
	}
	r.sort()
	return r, nil
}

func (l *loader) finding(s *storedFinding) (*Finding, error) {
	tier := slices.Index(Thresholds()[:tiers], Threshold(s.Tier))
	if tier < 0 {
		return nil, invalidKey("tier")
	}
	origin := Origin{l.text(s.Source), l.text(s.Table), l.text(s.Store).masked, s.UnstableKey}
	if l.origins[origin] == nil {
		l.origins[origin] = new(origin)
	}
	f := &Finding{
		ID: Fingerprint(s.ID), Secret: Fingerprint(s.Secret), Origin: l.origins[origin], Detector: l.detector(s.Detector),
		Tier: detectors.Tier(Thresholds()[tier]), MemoryID: Mask(l.masker, s.MemoryID), Scope: l.text(s.Scope),
		Kind: l.text(s.Kind), Field: l.text(s.Field), Line: max(s.Line, 0), Column: max(s.Column, 0), Sample: l.text(s.Sample),
		Encoding: l.text(s.Encoding).masked, IndexCopies: s.IndexCopies,
		Example: s.Example, TestMode: s.TestMode, ByDesign: s.ByDesign, Baselined: s.Baselined,
	}
	if s.Invalidated {
		f.State = Invalidated
	} else if s.State == History.String() {
		f.State = History
	}
	if s.Expires != "" {
		expiry, err := time.Parse(time.RFC3339, s.Expires)
		if err != nil {
			return nil, invalidKey("expires")
		}
		f.Expires = expiry.Unix()
	}
	return f, nil
}

// findingList converts each finding as it is decoded, so that only the compact form is kept.
type findingList struct {
	loader   *loader
	findings []*Finding
}

func (list *findingList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if token, err := decoder.ReadToken(); err != nil {
		return err
	} else if token.Kind() != '[' {
		return invalidKey("findings")
	}
	list.findings = []*Finding{}
	var stored storedFinding
	for decoder.PeekKind() != ']' {
		stored = storedFinding{}
		if err := json.UnmarshalDecode(decoder, &stored); err != nil {
			return err
		}
		finding, err := list.loader.finding(&stored)
		if err != nil {
			return err
		}
		list.findings = append(list.findings, finding)
	}
	_, err := decoder.ReadToken()
	return err
}

type storedFingerprint Fingerprint

func (f *storedFingerprint) UnmarshalText(text []byte) error {
	if len(text) != 0 && len(text) != hex.EncodedLen(len(f)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(f[:], text)
	return err
}
