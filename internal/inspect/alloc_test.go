// The race detector makes pools drop what they hold.

//go:build !race

package inspect_test

import (
	"strings"
	"testing"

	"github.com/memsweep/memsweep/internal/fake"
)

func TestCleanValuesAllocateNothing(t *testing.T) {
	in := scanning(t)
	for _, c := range loadCases(t) {
		if value := []byte(fake.New(1).Expand(c.Text)); c.Expect == "none" && !strings.Contains(c.Text, "eyJ") {
			if n := testing.AllocsPerRun(20, func() { _, _ = in.Value(nil, "content", value) }); n > 0 {
				t.Errorf("%v allocations for %q", n, value)
			}
		}
	}
}
