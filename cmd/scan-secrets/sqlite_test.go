package main

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/internal/fake"
)

// The test is the application here, and the command a separate process, so the locks are real.
func TestSQLiteBesideALiveWriter(t *testing.T) {
	for _, mode := range []string{"DELETE", "WAL"} {
		t.Run(mode, func(t *testing.T) {
			path, fakes := filepath.Join(t.TempDir(), "live.db"), fake.New(1)
			db, err := sql.Open("sqlite3", path+"?_sync=off&_journal="+mode)
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			write := func(statement string) {
				if _, err := db.Exec(statement); err != nil {
					t.Errorf("the application's write failed: %v", err)
				}
			}
			write(fakes.Expand(`CREATE TABLE notes (id TEXT PRIMARY KEY, body);
				WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 10000)
				INSERT INTO notes SELECT n, iif(n % 1000, printf('%.200c', '.'), 'ghp_«A36»') FROM numbers`))

			scan := exec.Command("scan-secrets", "-f", "json", path)
			scan.Env = append(os.Environ(), "MEMSWEEP_KEY="+strings.Repeat("k", 32))
			done := make(chan []byte)
			go func() {
				report, _ := scan.Output()
				done <- report
			}()
			for {
				select {
				case report := <-done:
					hits := strings.Count(string(report), `"detector":"github-token"`)
					if scan.ProcessState.ExitCode() != 1 || hits != 10 || fakes.Leaked(string(report)) {
						t.Errorf("%v with %d of 10 findings", scan.ProcessState, hits)
					}
					return
				default:
					write("UPDATE notes SET body = hex(randomblob(4)) WHERE id = '77'")
				}
			}
		})
	}
}
