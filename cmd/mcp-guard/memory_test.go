package main

import (
	"math"
	"testing"
)

func TestTheHeapTargetFollowsTheLowestCap(t *testing.T) {
	const none, gib = math.MaxUint64, 1 << 30
	for want, got := range map[int64]int64{
		512 << 20: heapTarget(gib, none, "max\n"),
		152 << 20: heapTarget(none, gib, ""),
		256 << 20: heapTarget(gib, none, "536870912\n"),
		64 << 20:  heapTarget(none, 1, ""),
	} {
		if got != want {
			t.Errorf("the target is %d, want %d", got, want)
		}
	}
	if got := heapTarget(none, none, "max\n"); got < 1<<60 {
		t.Errorf("without a cap the target is %d", got)
	}
}
