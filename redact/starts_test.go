package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNoStartOfAValueIsMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[!-~é花][ -~é花]{1,6}`), 1, 12).Draw(t, "values")
		filter := newStartFilter()
		for _, value := range values {
			filter.add([]byte(value))
		}
		part := rapid.OneOf(rapid.SampledFrom(values), rapid.StringMatching(`[\x00-\x7fé]`))
		text := strings.Join(rapid.SliceOfN(part, 1, 40).Draw(t, "parts"), "")
		var b block
		size := min(copy(b[:], text), blockSize)
		var marks [1]uint64
		filter.mark(marks[:], b[:])
		marked := marks[0] & wordStarts(&b, size)
		for at := range size {
			for _, value := range values {
				if strings.HasPrefix(text[at:], value) && isBoundary([]byte(text), at) && marked>>at&1 == 0 {
					t.Fatalf("%q at %d is not marked", value, at)
				}
			}
		}
	})
}
