// Package report holds the outcome of a scan, writes it in every format, reads it back, compares
// it with a baseline and merges shards.
//
// Whatever comes from scanned data is a [Text], which only masking can make. The JSON form is
// versioned: keys are only ever added, and every release reads the reports of all earlier ones.
package report

import (
	"slices"

	"github.com/memsweep/memsweep/detectors"
)

// Report is the outcome of a scan. A scanner fills in Findings, Coverage and Notes in any order
// and calls [Report.Finish]; the command adds the rest.
type Report struct {
	Findings []*Finding
	Coverage []Coverage
	Notes    []Note

	// Tool and Version name the program that scanned.
	Tool, Version string
	// Inputs are the files and folders that the scan was given.
	Inputs []Text
	// Config names the configuration file, if there was one.
	Config Text
	// PII says that personal data was looked for.
	PII    bool
	FailOn Threshold
	// KeyID names the key of the fingerprints. Where it is empty, no fingerprint is written.
	KeyID string
	Shard Shard
	// Baseline is nil unless the report was compared with one.
	Baseline *Baseline
}

// Status says what became of a table or file.
type Status string

// The statuses.
const (
	Read Status = "read"
	// Skipped is by rule or by choice, and leaves the scan complete.
	Skipped Status = "skipped"
	// Failed makes the scan incomplete, even if part was read.
	Failed Status = "failed"
	// Listed means "would be read". It occurs in listings only, never in a report.
	Listed Status = "listed"
)

// Coverage accounts for one table or file or, with no Table, for a database that was not opened.
type Coverage struct {
	Source, Table Text
	// Store names the recognised store, or is empty.
	Store string
	// Rows counts the records that were scanned. In a listing it is an estimate, or 0 if unknown.
	Rows   int64
	Status Status
	Reason Text
	// Encrypted counts the cells that are known to be encrypted, so that nothing can be seen in them.
	Encrypted int64
	// Allowed counts the findings that the configuration or an inline comment accepted.
	Allowed int64
	// Narrowed says that a filter left out some columns of a table that was read.
	Narrowed bool
	// OtherShard says that the table was skipped because another shard reads it.
	OtherShard bool

	// Columns, the ones that would be scanned, and Bytes, an estimate, are for listings only.
	Columns []Text
	Bytes   int64
}

// Note tells the owner something that changes no verdict. Its Source may be empty.
type Note struct{ Source, Text Text }

// Shard says which part of a scan a report covers. The zero value is the whole.
type Shard struct {
	// Index counts from 1 to Count.
	Index, Count int
	// Scan is equal for the shards of one scan: it covers their sources, filters and settings.
	Scan Fingerprint
}

// Baseline is what a comparison adds to the findings' own marks.
type Baseline struct {
	Name Text
	// Size counts the baseline's findings.
	Size int
	// Gone are the baseline's findings whose place was read and no longer holds them.
	Gone []*Finding
	// Unchecked counts the baseline's findings whose place was not read.
	Unchecked int
}

// Threshold is the weakest tier that fails a run, or [Never]. The zero value means write-path.
type Threshold string

// Never lets no finding fail a run.
const Never Threshold = "never"

// Thresholds lists the valid thresholds, the default first.
func Thresholds() []Threshold {
	return []Threshold{Threshold(detectors.WritePath), Threshold(detectors.Loose), Threshold(detectors.PII), Never}
}

// Fails reports whether the finding fails a run.
func (t Threshold) Fails(f *Finding) bool {
	return t != Never && !f.Baselined && tierRank(f.Tier) <= tierRank(detectors.Tier(t))
}

func tierRank(tier detectors.Tier) int {
	switch tier {
	case detectors.Loose:
		return 1
	case detectors.PII:
		return 2
	}
	return 0
}

// Summary holds a report's totals.
type Summary struct {
	// Scanned counts records.
	Scanned                                 int64
	Hits, WritePathHits, LooseHits, PIIHits int
	// Failing counts the findings that fail the run, and Baselined those that a baseline accepts.
	Failing, Baselined int
	Allowed, Encrypted int64
	// Read, Skipped and Failed count tables and files.
	Read, Skipped, Failed int
	Complete              bool
}

// Summary adds the report up.
func (r *Report) Summary() Summary {
	s := Summary{Hits: len(r.Findings), Complete: r.Complete()}
	byTier := [...]*int{&s.WritePathHits, &s.LooseHits, &s.PIIHits}
	for _, f := range r.Findings {
		*byTier[tierRank(f.Tier)]++
		if f.Baselined {
			s.Baselined++
		}
		if r.FailOn.Fails(f) {
			s.Failing++
		}
	}
	for _, c := range r.Coverage {
		s.Scanned += c.Rows
		s.Allowed += c.Allowed
		s.Encrypted += c.Encrypted
		switch c.Status {
		case Failed:
			s.Failed++
		case Skipped:
			s.Skipped++
		default:
			s.Read++
		}
	}
	return s
}

// Complete reports whether nothing failed to be read.
func (r *Report) Complete() bool {
	return !slices.ContainsFunc(r.Coverage, func(c Coverage) bool { return c.Status == Failed })
}
