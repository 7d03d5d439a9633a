//go:build !race

package guard_test

import (
	"testing"

	"github.com/memsweep/memsweep/detectors"
)

// The race detector makes pools drop their items, so this holds only without it.
func TestACleanWriteAllocatesNothing(t *testing.T) {
	g, write := newGuard(t, detectors.Settings{}), cleanWrite()
	if allocations := testing.AllocsPerRun(100, func() { _ = g.CheckWrite(write) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
