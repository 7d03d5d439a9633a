package evidence

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Job is what a bundle says of its job, as far as the chain holds.
type Job struct {
	ID     string
	Agent  string
	Events int
	// Hash is that of the last event. It fixes the whole bundle, so keep a copy elsewhere.
	Hash string
	// Ended is false while the job runs, and after its gateway was killed.
	Ended bool
	// Damage says how the bundle was edited or cut. It is empty for one that is intact.
	Damage string
}

// List returns the ids of the jobs in a folder, oldest first.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the evidence: %w; name the gateway's folder with --evidence", err)
	}
	var ids []string
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); extension == logExtension || extension == headExtension {
			ids = append(ids, strings.TrimSuffix(entry.Name(), extension))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Read verifies a bundle, and passes visit, if any, each event before the first damage. An error
// means that the bundle could not be judged.
func Read(dir, id string, visit func(time.Time, Event)) (Job, error) {
	job := Job{ID: id}
	// The head is read first: a running job's log can then only be longer.
	head, headDamage, err := readHead(filepath.Join(dir, id+headExtension))
	if err != nil {
		return job, err
	}
	log, err := os.Open(filepath.Join(dir, id+logExtension))
	if errors.Is(err, fs.ErrNotExist) {
		job.Damage = "its log is missing"
		return job, nil
	}
	if err != nil {
		return job, err
	}
	defer log.Close()
	if err := job.follow(bufio.NewReader(log), head, visit); err != nil {
		return job, err
	}
	if job.Damage == "" {
		job.Damage = headDamage
	}
	return job, nil
}

func readHead(path string) (head tip, damage string, err error) {
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return tip{}, "its head file is missing, so a cut cannot be ruled out", nil
	case err != nil:
		return tip{}, "", err
	}
	if valid := json.Unmarshal(data, &head) == nil && head.Events > 0; !valid {
		return tip{}, "its head file was edited, so a cut cannot be ruled out", nil
	}
	return head, "", nil
}

func (j *Job) follow(log *bufio.Reader, head tip, visit func(time.Time, Event)) error {
	for chain := origin(); ; {
		text, err := log.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			// Half a line past the head is a write that is under way, or that a crash stopped.
			if j.Events < head.Events {
				j.Damage = fmt.Sprintf("cut after event %d of %d", j.Events, head.Events)
			} else if j.Ended && len(text) > 0 {
				j.Damage = "edited after its last event"
			}
			return nil
		}
		if err != nil {
			return err
		}
		read, next, ok := chain.follow(text, j.ID)
		event, err := read.event()
		if start, isStart := event.(JobStart); isStart && ok {
			if start.Version > Version {
				return fmt.Errorf("job %s was recorded by a newer memsweep; upgrade to read it", j.ID)
			}
			j.Agent = start.Agent
		}
		if ok = ok && err == nil && !j.Ended && (next.Events != head.Events || next == head); !ok {
			j.Damage = fmt.Sprintf("edited at event %d", next.Events)
			return nil
		}
		chain, j.Events, j.Hash = next, next.Events, next.Hash
		_, j.Ended = event.(jobEnd)
		if visit != nil {
			visit(read.Time, event)
		}
	}
}
