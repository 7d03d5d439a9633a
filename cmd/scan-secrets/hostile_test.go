package main

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/report"
)

// workspace is a folder in which the built command runs, with no trace of the user's settings.
type workspace struct {
	*testing.T
	dir string
}

func newWorkspace(t *testing.T) workspace { return workspace{t, t.TempDir()} }

func (w workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workspace) write(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	w.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func (w workspace) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir = w.dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "MEMSWEEP_KEY=a key for the tests", "GORACE=atexit_sleep_ms=0"}
	return command
}

// run returns stdout and stderr together.
func (w workspace) run(code int, args ...string) string {
	w.Helper()
	command := w.command("scan-secrets", args...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		w.Fatalf("scan-secrets %q: %v, want exit code %d\n%s", args, err, code, output)
	}
	return string(output)
}

// everyOutput puts name into every name of a store that holds a token, and returns all that the
// command will say about it, by format.
func everyOutput(t *testing.T, fakes *fake.Source, name string) map[string]string {
	w := newWorkspace(t)
	token, file := fakes.Expand("ghp_«A36»"), strings.ReplaceAll(name, "/", "-")
	w.write(filepath.Join(file, file+".md"), token)
	w.write(file+".png", "\x89PNG\x00\x00")
	w.write(file+".yaml", "version: 1")
	key := strings.NewReplacer("\x1b", `\u001b`, "\n", `\n`, "\r", `\r`, `"`, `\"`).Replace(name)
	w.write("export.jsonl", fmt.Sprintf(`{"id":"%s","scope":"%[1]s","content":"x","%[1]s":{"%[1]s":"%s"}}`, key, token))

	db, err := sql.Open("sqlite3", filepath.Join(w.dir, "store.db")+"?_sync=off")
	w.must(err)
	identifier := `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	_, err = db.Exec(`create table ` + identifier + ` (a, b, ` + identifier + `, primary key (a, b));
		create table memories (id text primary key, scope, kind, content, content_original, source, invalidated_at)`)
	w.must(err)
	_, err = db.Exec(`insert into `+identifier+` values (?1, ?1, ?2)`, name, token)
	w.must(err)
	_, err = db.Exec(`insert into memories values (?1, ?1, ?1, ?2, null, json_object(?1, ?2), null)`, name, token)
	w.must(errors.Join(err, db.Close(), os.Rename(filepath.Join(w.dir, "store.db"), filepath.Join(w.dir, file+".db"))))

	scan := []string{"--config", file + ".yaml", ".", "./" + file + ".missing"}
	outputs := map[string]string{
		"list": w.run(2, append(scan, "--list")...),
		"errors": w.run(2, "--baseline="+file, ".") + w.run(2, "--config="+file+".gone", ".") + w.run(2, "--table="+name+"x", ".") +
			w.run(2, "--output="+file+"/no/r.json", ".") + w.run(2, "render", "./"+file+".db") + w.run(2, "--"+name),
	}
	w.run(2, append(scan, "--output=./"+file+".json")...)
	w.must(os.Remove(filepath.Join(w.dir, "export.jsonl")))
	w.write("new.md", token)
	for _, format := range report.Formats() {
		outputs[format.Name] = w.run(2, append(scan, "-f", format.Name)...)
		outputs[format.Name] += w.run(2, append(scan, "-f", format.Name, "--baseline=./"+file+".json")...)
		outputs[format.Name] += w.run(2, "render", "./"+file+".json", "-f", format.Name)
	}
	return outputs
}

func TestSecretsInNamesAreMasked(t *testing.T) {
	t.Parallel()
	for _, template := range []string{"ghp_«A36»", "key sk-ant-api03-«B93»AA", "password=«A20»7 x"} {
		fakes := fake.New(1)
		for format, output := range everyOutput(t, fakes, fakes.Expand(template)) {
			if fakes.Leaked(output) || !strings.Contains(output, "…") {
				t.Errorf("%s shows %s:\n%s", format, template, output)
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	const name = "::error::a\r\n::error::b ##[error]\x1b[2J\u202e\n# <img src=x> [c](d) | \"e\",=1+1"
	everywhere := regexp.MustCompile(`(?m)^\s*::error::|##\[|[\x1b\r\x{202e}]|^# <`)
	markup := regexp.MustCompile(`(?m)^(\||\*|-).*(<img|\[c\]\(d\))`)
	for format, output := range everyOutput(t, fake.New(1), name) {
		if found := everywhere.FindString(output); found != "" || !strings.Contains(output, "2J") {
			t.Errorf("%s holds %q:\n%s", format, found, output)
		}
		if format == "markdown" && markup.MatchString(output) {
			t.Errorf("the Markdown holds markup:\n%s", output)
		}
	}
}

func TestFormulasStayText(t *testing.T) {
	t.Parallel()
	output := []byte(everyOutput(t, fake.New(1), "=1+1")["csv"])
	if regexp.MustCompile(`(?m)(^|,)"?=`).Match(output) || !bytes.Contains(output, []byte(",'=1+1,")) {
		t.Errorf("a cell is a formula:\n%s", output)
	}
}
