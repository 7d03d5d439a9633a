// Package npmtest gives tests the pinned MCP packages from npm, installed once per user.
package npmtest

import (
	"crypto/sha256"
	_ "embed" // The manifest and its lock file.
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

//go:embed package.json
var manifest []byte

//go:embed package-lock.json
var lockFile []byte

// Server returns the command that runs "server-memory" or "server-filesystem" over stdio.
func Server(t testing.TB, name string) []string {
	t.Helper()
	return []string{"node", filepath.Join(Dir(t), "node_modules", "@modelcontextprotocol", name, "dist", "index.js")}
}

// Dir returns the folder whose node_modules holds the servers and the TypeScript SDK.
func Dir(t testing.TB) string {
	t.Helper()
	for _, program := range []string{"node", "npm"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatalf("these tests need %s: run `apt-get install nodejs npm` or `brew install node`", program)
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	dir := filepath.Join(cache, "memsweep", fmt.Sprintf("npm-%.8x", sha256.Sum256(lockFile)))
	if err := install(dir); err != nil {
		t.Fatalf("cannot install the MCP test servers: %v\nwith the npm registry in reach, run `go test ./internal/npmtest`", err)
	}
	return dir
}

// install holds a file lock, since test packages run as parallel processes.
func install(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX); err != nil {
		return err
	}
	done := filepath.Join(dir, "node_modules", ".complete")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o600),
		os.WriteFile(filepath.Join(dir, "package-lock.json"), lockFile, 0o600))
	if err != nil {
		return err
	}
	npm := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	npm.Dir = dir
	if output, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("npm ci in %s: %w\n%s", dir, err, output)
	}
	return os.WriteFile(done, nil, 0o600)
}
