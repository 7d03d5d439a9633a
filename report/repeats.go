package report

import "encoding/binary"

// repeatFilter knows most of the fingerprints that occur only once. It fits a processor's cache,
// unlike a map of them all, which is then needed only for the rest.
type repeatFilter []uint8

func newRepeatFilter(findings []*Finding, of func(*Finding) Fingerprint) repeatFilter {
	const slotsPerFinding = 4
	filter := make(repeatFilter, slotsPerFinding*len(findings)+1)
	for _, f := range findings {
		count := filter.slot(of(f))
		*count = min(*count+1, 2)
	}
	return filter
}

func (r repeatFilter) slot(f Fingerprint) *uint8 {
	return &r[uint64(binary.LittleEndian.Uint32(f[:]))*uint64(len(r))>>32]
}

// mayRepeat is false for the zero fingerprint, which stands for an unknown value.
func (r repeatFilter) mayRepeat(f Fingerprint) bool { return *r.slot(f) > 1 && f != Fingerprint{} }

// numberRepeats makes a second copy of a value in one field a finding that no baseline knows.
// It counts within a source, so a shard arrives at the same ids as a whole scan.
func numberRepeats(findings []*Finding, repeats repeatFilter) {
	counts := map[sourcedID]uint32{}
	for _, f := range findings {
		if !repeats.mayRepeat(f.ID) {
			continue
		}
		key := sourcedID{f.Origin.Source, f.ID}
		if counts[key]++; counts[key] > 1 {
			f.ID = f.ID.repeat(counts[key])
		}
	}
}

// sourcedID tells apart the findings of two copies of a database, whose ids are equal.
type sourcedID struct {
	source Text
	id     Fingerprint
}
