package npmtest_test

import (
	"os"
	"testing"

	"github.com/memsweep/memsweep/internal/npmtest"
)

func TestServersAreInstalled(t *testing.T) {
	for _, name := range []string{"server-memory", "server-filesystem"} {
		if _, err := os.Stat(npmtest.Server(t, name)[1]); err != nil {
			t.Error(err)
		}
	}
}
