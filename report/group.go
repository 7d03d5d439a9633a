package report

import (
	"cmp"
	"slices"
)

// credential is all the copies of one value. The first is the most urgent, and speaks for the rest.
type credential []*Finding

// groupCredentials returns the distinct values, the most urgent first.
func groupCredentials(findings []*Finding) []credential {
	var credentials []credential
	index := make(map[Fingerprint]int, len(findings))
	for i, f := range findings {
		// Without fingerprints, nothing is known to be a copy.
		if at, ok := index[f.Secret]; ok && f.Secret != (Fingerprint{}) {
			credentials[at] = append(credentials[at], f)
			continue
		}
		index[f.Secret] = len(credentials)
		credentials = append(credentials, findings[i:i+1:i+1])
	}
	for _, copies := range credentials {
		slices.SortStableFunc(copies, func(a, b *Finding) int { return a.urgency() - b.urgency() })
	}
	var buckets [urgencies][]credential
	for _, copies := range credentials {
		buckets[copies[0].urgency()] = append(buckets[copies[0].urgency()], copies)
	}
	return slices.Concat(buckets[:]...)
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

func (c credential) live() int {
	live := 0
	for _, f := range c {
		if f.State == Live {
			live++
		}
	}
	return live
}

// tally counts the credentials of one detector within a section.
type tally struct {
	first                *Finding
	values, copies, live int
}

// tallyDetectors keeps the order of the sections, and puts the most frequent detector first in each.
func tallyDetectors(credentials []credential) []*tally {
	type key struct {
		section  int
		detector Text
	}
	var tallies []*tally
	index := map[key]*tally{}
	for _, c := range credentials {
		k := key{c[0].section(), c[0].Detector.Name}
		t := index[k]
		if t == nil {
			t = &tally{first: c[0]}
			index[k], tallies = t, append(tallies, t)
		}
		t.values, t.copies, t.live = t.values+1, t.copies+len(c), t.live+c.live()
	}
	slices.SortStableFunc(tallies, func(a, b *tally) int {
		return cmp.Or(a.first.section()-b.first.section(), b.values-a.values)
	})
	return tallies
}
