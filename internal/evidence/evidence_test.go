package evidence

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sampleEvents() []Event {
	return []Event{
		Redaction{Tool: "mcp:care/residents", Counts: map[string]int{"PHONE": 2, "NAME": 4}, Restored: 1},
		Result{Tool: "mcp:care/residents", Text: "line\n\"[[PII:NAME:1]]\""},
		Rejection{Tool: "mcp:notes/save", Field: "content", Detector: "jwt"},
	}
}

// record writes a job of the sample events, and returns its path without an extension.
func record(t *testing.T, end bool) string {
	t.Helper()
	dir := t.TempDir()
	bundle := must(must(Open(dir)).Start(JobStart{Agent: "desk"}))
	check(t, bundle.Append(sampleEvents()...))
	t.Cleanup(func() { check(t, bundle.Close()) })
	if end {
		check(t, bundle.Close())
	}
	return filepath.Join(dir, bundle.ID())
}

func verify(path string) Job { return must(Read(filepath.Dir(path), filepath.Base(path), nil)) }

func TestEventsComeBackAsWritten(t *testing.T) {
	path := record(t, true)
	var events []Event
	job := must(Read(filepath.Dir(path), filepath.Base(path), func(_ time.Time, event Event) { events = append(events, event) }))
	if want := slices.Concat([]Event{JobStart{Version: 1, Agent: "desk"}}, sampleEvents(), []Event{jobEnd{}}); !reflect.DeepEqual(events, want) {
		t.Errorf("got %v", events)
	}
	if !job.Ended || job.Damage != "" || job.Events != 5 || job.Agent != "desk" {
		t.Errorf("got %+v", job)
	}
	if mode := must(os.Stat(path + logExtension)).Mode(); mode != 0o600 {
		t.Errorf("mode %v", mode)
	}
}

func TestEveryEditAndCutIsReported(t *testing.T) {
	for _, end := range []bool{true, false} {
		path := record(t, end)
		if job := verify(path); job.Damage != "" || job.Ended != end {
			t.Fatalf("got %+v", job)
		}
		log := must(os.ReadFile(path + logExtension))
		lines := slices.Collect(bytes.Lines(log))
		damaged := [][]byte{
			slices.Concat(lines[0], lines[2], lines[1], bytes.Join(lines[3:], nil)),
			slices.Concat(lines[0], bytes.Join(lines[2:], nil)),
			slices.Concat(log, lines[1]),
			must(os.ReadFile(record(t, end) + logExtension)),
		}
		for i := range log {
			flipped := bytes.Clone(log)
			flipped[i] ^= 1
			damaged = append(damaged, flipped, log[:i])
		}
		// One handle serves for all of them, which is far quicker than writing as many files.
		file := must(os.OpenFile(path+logExtension, os.O_WRONLY, 0))
		for _, data := range damaged {
			must(file.WriteAt(data, 0))
			check(t, file.Truncate(int64(len(data))))
			if verify(path).Damage == "" {
				t.Fatalf("passed for intact:\n%s", data)
			}
		}
		check(t, file.Close())
	}
}

func TestAMissingFileIsReported(t *testing.T) {
	for _, extension := range []string{logExtension, headExtension} {
		path := record(t, true)
		check(t, os.Remove(path+extension))
		if ids := must(List(filepath.Dir(path))); len(ids) != 1 || !strings.Contains(verify(path).Damage, "missing") {
			t.Errorf("%s: %v, %+v", extension, ids, verify(path))
		}
	}
}

func TestACrashInTheMiddleOfAWriteIsNoDamage(t *testing.T) {
	path := record(t, false)
	log := must(os.ReadFile(path + logExtension))
	check(t, os.WriteFile(path+logExtension, append(log, `{"seq":5,"ts`...), 0o600))
	if job := verify(path); job.Damage != "" || job.Ended || job.Events != 4 {
		t.Errorf("got %+v", job)
	}
}

func TestAWriteThatWouldBeLostFails(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "evidence")
	store := must(Open(dir))
	bundle := must(store.Start(JobStart{}))
	check(t, os.RemoveAll(dir))
	_, startErr := store.Start(JobStart{})
	_, nextErr := store.Next("NAME")
	if bundle.Append(Result{}) == nil || bundle.Close() == nil || startErr == nil || nextErr == nil {
		t.Error("a write to a removed folder succeeded")
	}
}

func TestBundlesOfTheFirstFormatStayReadable(t *testing.T) {
	ids := must(List("testdata"))
	var lines []string
	job := must(Read("testdata", ids[0], func(_ time.Time, event Event) { lines = append(lines, event.String()) }))
	want := []string{
		"job started for agent desk with the default policy",
		"context guard on mcp:care/residents: 4 name, 2 phone masked, 1 value(s) restored into arguments",
		"result of mcp:care/residents: line\n\"[[PII:NAME:1]]\"",
		"content guard on mcp:notes/save: rejected, jwt in content",
		"job ended",
	}
	if job.Damage != "" || !slices.Equal(lines, want) {
		t.Errorf("got %+v and %q", job, lines)
	}
}

func TestNumbersGoOnAfterARestartOrACrash(t *testing.T) {
	dir := t.TempDir()
	first := must(Open(dir))
	got := []uint64{must(first.Next("NAME")), must(first.Next("NAME")), must(first.Next("EMAIL"))}
	check(t, first.Close())
	got = append(got, must(must(Open(dir)).Next("NAME")), must(must(Open(dir)).Next("NAME")), must(first.Next("NAME")))
	if want := []uint64{1, 2, 1, 3, 1003, 2003}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestGatewaysThatShareAFolderShareNoNumber(t *testing.T) {
	dir := t.TempDir()
	var issued sync.Map
	var gateways sync.WaitGroup
	for i := range 4 {
		gateways.Go(func() {
			for range 3 {
				store := must(Open(dir))
				for range 500*i + 1 {
					if _, twice := issued.LoadOrStore(must(store.Next("NAME")), true); twice {
						t.Error("a number was issued twice")
					}
				}
				if err := store.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	gateways.Wait()
}

func TestDamagedCountersAreNotStartedAfresh(t *testing.T) {
	for content, want := range map[string]string{"": "damaged", `{"version":1}`: "damaged", `{"version":2}`: "newer"} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, stateFile), []byte(content), 0o600))
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAPolicyCannotBeRolledBack(t *testing.T) {
	dir, then := t.TempDir(), time.Unix(1_000, 0)
	check(t, must(Open(dir)).AdmitPolicy("a.yaml", "key", then.Add(time.Second)))
	store := must(Open(dir))
	check(t, store.AdmitPolicy("a.yaml", "key", then.Add(time.Second)))
	check(t, store.AdmitPolicy("b.yaml", "key", then))
	if err := store.AdmitPolicy("./a.yaml", "key", then); err == nil || !strings.Contains(err.Error(), "policy sign") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkAppend(b *testing.B) {
	bundle, events := must(must(Open(b.TempDir())).Start(JobStart{})), sampleEvents()[:2]
	for b.Loop() {
		check(b, bundle.Append(events...))
	}
	check(b, bundle.Close())
}
