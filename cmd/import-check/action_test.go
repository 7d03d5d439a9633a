package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/memsweep/memsweep/internal/fake"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			Run string
			Env map[string]string
		}
	}
}

// run runs the action's last step as a runner does, and returns its output and exit code.
func (a action) run(t *testing.T, inputs map[string]string) (string, int) {
	t.Helper()
	temp := t.TempDir()
	program, err := exec.LookPath("import-check")
	if err = errors.Join(err, os.Mkdir(temp+"/memsweep", 0o700), os.Symlink(program, temp+"/memsweep/import-check")); err != nil {
		t.Fatal(err)
	}
	step := a.Runs.Steps[len(a.Runs.Steps)-1]
	command := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	command.Env = []string{"RUNNER_TEMP=" + temp, "GORACE=atexit_sleep_ms=0"}
	for variable, expression := range step.Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		value, given := inputs[name]
		if !given {
			value = a.Inputs[name].Default
		}
		command.Env = append(command.Env, variable+"="+value)
	}
	output, _ := command.CombinedOutput() // The exit code tells.
	return string(output), command.ProcessState.ExitCode()
}

func TestAction(t *testing.T) {
	var a action
	definition, err := os.ReadFile(filepath.Join("..", "..", "action.yml"))
	if err = errors.Join(err, yaml.Unmarshal(definition, &a)); err != nil {
		t.Fatal(err)
	}
	for _, step := range a.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into a script:\n%s", step.Run)
		}
	}
	t.Chdir(t.TempDir())
	write(t, "CLAUDE.md", fake.New(1).Expand("Use ghp_«A36»"))
	write(t, "my notes/a.md", "Nothing here.")
	const code = `$(echo >ran) "; echo >ran; "`
	for _, c := range []struct {
		inputs map[string]string
		code   int
		want   string
	}{
		{nil, 1, "::error file=CLAUDE.md,line=1,col=5,"},
		{map[string]string{"fail-on": "never", "output": "a.sarif\nb.md\n"}, 0, "Checked 1 file"},
		{map[string]string{"paths": "my notes\r\n\n  CLAUDE.md\n", "exclude": "*.md"}, 0, "2 skipped"},
		{map[string]string{"paths": "--fail-on=never\nCLAUDE.md"}, 2, "no such file"},
		{map[string]string{"paths": code, "exclude": "x" + code}, 2, "no such file"},
		{map[string]string{"fail-on": code, "pii": code, "config": code, "output": code}, 2, "--fail-on"},
	} {
		if output, code := a.run(t, c.inputs); code != c.code || !strings.Contains(output, c.want) {
			t.Errorf("%q: exit code %d, want %d and %q in\n%s", c.inputs, code, c.code, c.want, output)
		}
	}
	for name, want := range map[string]bool{"a.sarif": true, "b.md": true, "ran": false} {
		if _, err := os.Stat(name); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
