package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/memsweep/memsweep/internal/fake"
)

const earlierReport = "the report of last night"

// withEarlierReport has report.json, and tokens.txt, whose report is far larger than a pipe holds.
func withEarlierReport(t *testing.T) workspace {
	t.Parallel()
	w := newWorkspace(t)
	w.write("report.json", earlierReport)
	w.write("tokens.txt", fake.New(1).Expand(strings.Repeat("ghp_«A36»\n", 10_000)))
	return w
}

func (w workspace) report() string {
	text, err := os.ReadFile(filepath.Join(w.dir, "report.json"))
	w.must(err)
	return string(text)
}

func (w workspace) temporaries() []string {
	names, err := filepath.Glob(filepath.Join(w.dir, ".report*"))
	w.must(err)
	return names
}

func (w workspace) wantTrouble(command *exec.Cmd, stderr *bytes.Buffer, message string) {
	w.Helper()
	if err := command.Wait(); command.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), message) {
		w.Errorf("got %v and %q, want exit code 2 and %q", err, stderr, message)
	}
	if left := w.temporaries(); left != nil {
		w.Errorf("%q stayed behind", left)
	}
}

func (w workspace) start(command *exec.Cmd) (stderr *bytes.Buffer) {
	stderr = new(bytes.Buffer)
	command.Stderr = stderr
	w.must(command.Start())
	watchdog := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	w.Cleanup(func() { watchdog.Stop() })
	return stderr
}

// A limit on file size fails a write halfway, as a full disk does, and needs no privilege.
func TestFullDisk(t *testing.T) {
	w := withEarlierReport(t)
	for script, message := range map[string]string{
		"-o report.md -o report.json >/dev/null": "cannot write report.json: file too large; free some space",
		"--fail-on never -f csv >stdout.csv":     "the report on stdout is cut short",
	} {
		command := w.command("sh", "-c", "ulimit -f 500; exec scan-secrets tokens.txt "+script)
		w.wantTrouble(command, w.start(command), message)
	}
	if _, err := os.Stat(filepath.Join(w.dir, "report.md")); err == nil || w.report() != earlierReport {
		t.Error("the earlier set of reports was changed")
	}
}

func TestClosedPipe(t *testing.T) {
	w := withEarlierReport(t)
	command := w.command("scan-secrets", "tokens.txt", "--fail-on", "never", "-f", "json", "-o", "report.json")
	stdout, err := command.StdoutPipe()
	w.must(err)
	stderr := w.start(command)
	w.must(stdout.Close())
	w.wantTrouble(command, stderr, "the report on stdout is cut short")
	if !json.Valid([]byte(w.report())) {
		t.Error("the closed pipe cost the report file")
	}
}

func TestSignalWhileReading(t *testing.T) {
	w := withEarlierReport(t)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		command := w.command("scan-secrets", "-", "-o", "report.json")
		stdin, err := command.StdinPipe()
		w.must(err)
		var stdout bytes.Buffer
		command.Stdout = &stdout
		stderr := w.start(command)
		// Once this much has left the pipe, the scan is under way. The pipe then stays open and silent.
		_, err = stdin.Write(bytes.Repeat([]byte("some text\n"), 50_000))
		w.must(err)
		w.must(command.Process.Signal(signal))
		w.wantTrouble(command, stderr, "interrupted")
		if stdout.Len() > 0 || w.report() != earlierReport {
			t.Errorf("%v left a report: %s", signal, &stdout)
		}
	}
}

func TestInterruptWhileStdoutIsBlocked(t *testing.T) {
	w := withEarlierReport(t)
	command := w.command("scan-secrets", "tokens.txt", "-f", "json")
	stdout, err := command.StdoutPipe()
	w.must(err)
	stderr := w.start(command)
	_, err = stdout.Read(make([]byte, 1))
	w.must(err)
	w.must(command.Process.Signal(os.Interrupt))
	w.wantTrouble(command, stderr, "interrupted")
}

// The signal races with the rename, so the report may be either the earlier one or a whole new one.
func TestSignalWhileWriting(t *testing.T) {
	w := withEarlierReport(t)
	begun := func() bool {
		for _, name := range w.temporaries() {
			if info, err := os.Stat(name); err == nil && info.Size() > 0 {
				return true
			}
		}
		return w.report() != earlierReport
	}
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		w.write("report.json", earlierReport)
		command := w.command("scan-secrets", "tokens.txt", "-o", "report.json", "-o", "report.sarif")
		w.start(command)
		for deadline := time.Now().Add(time.Minute); !begun() && time.Now().Before(deadline); {
			time.Sleep(200 * time.Microsecond)
		}
		w.must(command.Process.Signal(signal))
		if command.Wait() == nil {
			t.Errorf("%v gave exit code 0", signal)
		}
		if got := w.report(); got != earlierReport && !json.Valid([]byte(got)) {
			t.Errorf("%v left half a report", signal)
		}
		if left := w.temporaries(); signal != os.Kill && left != nil {
			t.Errorf("%v left %q", signal, left)
		}
	}
}
