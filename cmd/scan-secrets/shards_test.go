package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/pgtest"
)

// runJob runs the pods of the Kubernetes example as processes, all but one if lost is its index.
// It returns the exit code of the merge, and its report.
func runJob(w workspace, address, name string, lost int) (int, string) {
	var job struct {
		Spec struct {
			Completions int
			Template    struct {
				Spec struct {
					Containers []struct {
						Command []string
						Env     []struct{ Name, Value string }
					}
				}
			}
		}
	}
	manifest, err := os.ReadFile("../../examples/kubernetes/job.yaml")
	w.must(err)
	w.must(yaml.Unmarshal(manifest, &job))
	container := job.Spec.Template.Spec.Containers[0]
	pod := func(index int, env ...string) *exec.Cmd {
		command := w.command(container.Command[0], container.Command[1:]...)
		for _, variable := range container.Env {
			command.Env = append(command.Env, variable.Name+"="+variable.Value)
		}
		command.Env = append(append(command.Env, env...), "RUN="+name, "DATABASE_URL="+address, fmt.Sprint("JOB_COMPLETION_INDEX=", index))
		return command
	}

	shards := map[*exec.Cmd]*bytes.Buffer{}
	for index := range job.Spec.Completions - 1 {
		if index != lost {
			shard := pod(index)
			shards[shard] = w.start(shard)
		}
	}
	merge := pod(job.Spec.Completions-1, "PATIENCE=0")
	if lost < 0 {
		merge = pod(job.Spec.Completions - 1)
		w.start(merge)
	}
	for shard, stderr := range shards {
		if err := shard.Wait(); err != nil {
			w.Fatalf("a shard failed: %v\n%s", err, stderr)
		}
	}
	if lost >= 0 {
		w.start(merge)
	}
	_ = merge.Wait()
	merged, err := os.ReadFile(filepath.Join(w.dir, name, "report.json"))
	w.must(err)
	return merge.ProcessState.ExitCode(), string(merged)
}

func TestKubernetesExample(t *testing.T) {
	t.Parallel()
	w, db, fakes := newWorkspace(t), pgtest.New(t).Database(t), fake.New(1)
	db.Exec(t, "create table events (id int, body text) partition by list (id)")
	for i := range 6 {
		db.Exec(t, fakes.Expand(fmt.Sprintf(`create table events_%d partition of events for values in (%[1]d);
			create table notes_%[1]d (id int primary key, body text);
			insert into events values (%[1]d, 'ghp_«A36»'); insert into notes_%[1]d values (1, 'ghp_«A36»')`, i)))
	}

	// The same database under two spellings is read once.
	w.run(1, db.URL(), strings.Replace(db.URL(), "postgres:", "postgresql:", 1), "-o", "report.json")
	if code, merged := runJob(w, db.URL(), "whole", -1); code != 1 || merged != w.report() || !strings.Contains(merged, `"hits":12,`) {
		t.Errorf("exit code %d and\n%s\nwant 1 and\n%s", code, merged, w.report())
	}
	if code, merged := runJob(w, db.URL(), "short", 1); code != 2 || !strings.Contains(merged, "shard 2/4 is missing") {
		t.Errorf("without a shard: exit code %d and\n%s", code, merged)
	}
}
