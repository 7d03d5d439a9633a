package project

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/internal/fake"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantIn(t *testing.T, output, want string) {
	t.Helper()
	if !strings.Contains(output, want) {
		t.Errorf("want %q in:\n%s", want, output)
	}
}

func TestReleaseArchive(t *testing.T) {
	t.Setenv("MEMSWEEP_KEY", strings.Repeat("archive", 4))
	dir := t.TempDir()
	run(t, root, 0, "make", "dist", "VERSION=v9.8.7", "BIN="+filepath.Join(dir, "built"), "DIST="+filepath.Join(dir, "dist"))
	run(t, dir, 0, "sh", "-c", `cd dist && (sha256sum -c SHA256SUMS || shasum -a 256 -c SHA256SUMS) && tar -xzf *.tar.gz --strip-components 1 -C ..`)
	for _, command := range []string{"scan-secrets", "import-check", "mcp-guard"} {
		wantIn(t, run(t, dir, 0, "bin/"+command, "--version"), command+" v9.8.7")
		run(t, dir, 0, "test", "-s", "share/bash-completion/completions/"+command)
	}

	t.Run("the commands do their main job", func(t *testing.T) {
		run(t, root, 0, "go", "run", "./internal/tools/demo", filepath.Join(dir, "memory.db"))
		wantIn(t, run(t, dir, 1, "bin/scan-secrets", "memory.db"), "github-token")
		write(t, filepath.Join(dir, "CLAUDE.md"), fake.New(1).Expand("Deploy with ghp_«A36»\n"))
		wantIn(t, run(t, dir, 1, "bin/import-check", "-f", "table"), "CLAUDE.md:1:13")
		wantIn(t, run(t, dir, 0, "sh", "-c", "echo write to ana@example.com | bin/mcp-guard redact"), "[[PII:EMAIL:1]]")
	})
	t.Run("the table of rules is current", func(t *testing.T) {
		if run(t, dir, 0, "bin/scan-secrets", "detectors", "-f", "markdown") != run(t, dir, 0, "cat", "docs/rules.md") {
			t.Error("run `make rules`")
		}
	})
	t.Run("the tree holds no token", func(t *testing.T) {
		entries, _ := filepath.Glob(filepath.Join(root, "*"))
		command := []string{filepath.Join(dir, "bin", "import-check"), "-f", "table"}
		for _, entry := range entries {
			if name := filepath.Base(entry); !regexp.MustCompile(`^(\.git|bin|build|dist)$`).MatchString(name) {
				command = append(command, name)
			}
		}
		run(t, root, 0, command...)
	})
	t.Run("links in the manual lead somewhere", func(t *testing.T) {
		pages, _ := filepath.Glob(filepath.Join(dir, "docs", "*.md"))
		for _, page := range append(pages, filepath.Join(dir, "README.md")) {
			for _, link := range regexp.MustCompile(`\]\(([^):#]+[./][^):#]*)[)#]`).FindAllStringSubmatch(run(t, dir, 0, "cat", page), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
					t.Errorf("%s links to %s, which the archive lacks", filepath.Base(page), link[1])
				}
			}
		}
	})
}

func TestAnotherModuleImportsTheLibrariesWithoutCgo(t *testing.T) {
	t.Setenv("CGO_ENABLED", "0")
	dir := t.TempDir()
	checkout, _ := filepath.Abs(root)
	write(t, filepath.Join(dir, "go.sum"), run(t, root, 0, "cat", "go.sum"))
	write(t, filepath.Join(dir, "go.mod"), "module example.com/app\n\ngo 1.26.0\n\nrequire "+module+" v0.0.0\n\nreplace "+module+" => "+checkout+"\n")
	write(t, filepath.Join(dir, "main.go"), run(t, ".", 0, "cat", "testdata/app.go"))
	output := run(t, dir, 0, "go", "run", "-mod=mod", ".", fake.New(1).Expand("ghp_«A36» belongs to ana@example.com"))
	wantIn(t, output, "secret_content_rejected:")
	wantIn(t, output, "[[PII:EMAIL:1]]")
}
