package report

import (
	"cmp"
	"slices"
)

// credential is all the copies of one value. The first is the most urgent, and speaks for the rest.
type credential []*Finding

func secretOf(f *Finding) Fingerprint { return f.Secret }

// groupCredentials returns the distinct values, the most urgent first.
func groupCredentials(findings []*Finding) []credential {
	var buckets [urgencies][]*Finding
	for _, f := range findings {
		buckets[f.urgency()] = append(buckets[f.urgency()], f)
	}
	credentials := make([]credential, 0, len(findings))
	repeats, index := newRepeatFilter(findings, secretOf), map[Fingerprint]int{}
	for _, bucket := range buckets {
		for i, f := range bucket {
			if repeats.mayRepeat(f.Secret) {
				if at, ok := index[f.Secret]; ok {
					credentials[at] = append(credentials[at], f)
					continue
				}
				index[f.Secret] = len(credentials)
			}
			credentials = append(credentials, bucket[i:i+1:i+1])
		}
	}
	return credentials
}

const (
	states    = int(History) + 1
	urgencies = sections * 2 * states
)

// urgency orders by section, then new before baselined, then by state. Lower is more urgent.
func (f *Finding) urgency() int {
	rank := 2 * f.section()
	if f.Baselined {
		rank++
	}
	return rank*states + int(f.State)
}

// tally counts the findings of one detector within a section.
type tally struct {
	first                *Finding
	values, copies, live int
}

// tallyDetectors keeps the order of the sections, and puts the detector with most values first in each.
func tallyDetectors(findings []*Finding) []*tally {
	type value struct {
		*tally
		secret Fingerprint
	}
	var (
		tallies []*tally
		index   [sections]map[string]*tally
	)
	repeats, seen := newRepeatFilter(findings, secretOf), map[value]bool{}
	for section := range index {
		index[section] = map[string]*tally{}
	}
	for _, f := range findings {
		t := index[f.section()][f.Detector.Name.masked]
		if t == nil {
			t = &tally{first: f}
			index[f.section()][f.Detector.Name.masked], tallies = t, append(tallies, t)
		}
		t.copies++
		if f.State == Live {
			t.live++
		}
		if !repeats.mayRepeat(f.Secret) {
			t.values++
		} else if v := (value{t, f.Secret}); !seen[v] {
			seen[v] = true
			t.values++
		}
	}
	slices.SortStableFunc(tallies, func(a, b *tally) int {
		return cmp.Or(a.first.section()-b.first.section(), b.values-a.values)
	})
	return tallies
}
