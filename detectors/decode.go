package detectors

import (
	"bytes"
	"slices"
)

// decodeRegions replaces the regions found[first:] of text with the matches hidden in them.
func (s *search) decodeRegions(found []Match, first int, decoder *Rule, text []byte) []Match {
	regions := len(found)
	for i := first; i < regions; i++ {
		region := found[i].Span
		encoded := region.Of(text)
		s.plain = s.plain[:0]
		for rest := encoded; len(rest) > 0; {
			var used int
			s.plain, used = decoder.Decode(s.plain, rest)
			rest = rest[used:]
		}
		s.inner = s.engine.find(s.inner[:0], s.plain, s.depth+1)
		if len(s.inner) == 0 {
			continue
		}
		plain := bytes.Clone(s.plain)
		origins := origins{step: decoder.Decode, rest: encoded, encodedEnd: region.Start}
		for _, inner := range s.inner {
			m := inner
			m.Start, m.Secret.Start = origins.start(inner.Start), origins.start(inner.Secret.Start)
			m.Secret.End, m.End = origins.end(inner.Secret.End), origins.end(inner.End)
			if isUnchanged(m.Span, text, inner.Span, plain) {
				continue // It stands in plain sight, where the rules judge it with all its context.
			}
			m.Shown, m.decoded = 0, &decoded{decoder.Name, plain, inner}
			if inner.decoded != nil {
				*m.decoded = *inner.decoded
				m.decoded.encoding = decoder.Name + "+" + inner.decoded.encoding
			}
			if m.Tier == WritePath {
				m.Tier = Loose
			}
			found = append(found, m)
		}
	}
	return slices.Delete(found, first, regions)
}

// isUnchanged reports whether decoding changed neither a match nor the byte on either side of it.
func isUnchanged(outer Span, text []byte, inner Span, plain []byte) bool {
	before, after := min(inner.Start, outer.Start, 1), min(len(plain)-inner.End, len(text)-outer.End, 1)
	return bytes.Equal(text[outer.Start-before:outer.End+after], plain[inner.Start-before:inner.End+after])
}

// origins maps ascending offsets in decoded text back to the encoded text, by decoding it again.
type origins struct {
	step Step
	rest []byte
	// The last step made piece, which ends at plainEnd, from the used bytes before encodedEnd.
	piece                      []byte
	used, plainEnd, encodedEnd int
}

// start returns where the encoding of the byte at offset begins.
func (o *origins) start(offset int) int {
	o.reach(offset + 1)
	return o.encodedEnd - ((o.plainEnd-offset)*o.used+len(o.piece)-1)/len(o.piece)
}

// end returns where the encoding of the byte before offset ends.
func (o *origins) end(offset int) int {
	o.reach(offset)
	return o.encodedEnd - (o.plainEnd-offset)*o.used/len(o.piece)
}

func (o *origins) reach(offset int) {
	for o.plainEnd < offset {
		o.piece, o.used = o.step(o.piece[:0], o.rest)
		o.rest = o.rest[o.used:]
		o.plainEnd += len(o.piece)
		o.encodedEnd += o.used
	}
}
