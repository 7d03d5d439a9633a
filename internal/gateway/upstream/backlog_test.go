package upstream

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

func TestALargeResultWaitsForRoomButNotForever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, first, rest := newBacklog(), make(chan struct{}), make(chan struct{})
		defer close(rest)
		waits := func(delivered chan struct{}, want time.Duration) {
			t.Helper()
			start := time.Now()
			if b.admit(t.Context(), wire.MaxMessage/2, delivered); time.Since(start) != want {
				t.Errorf("the result waited for %s, want %s", time.Since(start), want)
			}
		}
		waits(first, 0)
		waits(rest, 0)
		time.AfterFunc(time.Second, func() { close(first) })
		waits(rest, time.Second)
		waits(rest, maxHoldUp)
	})
}
