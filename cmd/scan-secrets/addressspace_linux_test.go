//go:build !race

package main

import (
	"strings"
	"testing"

	"github.com/memsweep/memsweep/internal/fake"
)

// The race detector needs terabytes of address space.
func TestLimitsUnderAnAddressSpaceCap(t *testing.T) {
	t.Parallel()
	store := sqliteStore(t, fake.New(1).Expand(`CREATE TABLE notes (id TEXT PRIMARY KEY, body);
		INSERT INTO notes VALUES ('deep', printf('%.5000c', '[') || '"ghp_«A36»"' || printf('%.5000c', ']')), ('next', 'ghp_«A36»')`))
	w := newWorkspace(t)
	output, _ := w.command("sh", "-c", `ulimit -v 1048576; exec scan-secrets --workers 4 "$0"`, store).CombinedOutput()
	for _, want := range []string{"nested deeper than", "next"} {
		if !strings.Contains(string(output), want) {
			t.Errorf("no %q in %s", want, output)
		}
	}
}
