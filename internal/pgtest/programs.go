package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Command prepares a run of postgres, initdb, pg_basebackup, psql or pgbouncer, fetching the
// program if it is not installed. Its environment names no server.
func Command(name string, args ...string) (*exec.Cmd, error) {
	cache, err := cacheFolder()
	if err != nil {
		return nil, err
	}
	path, err := locate(cache, name)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	cmd.Env = append(Environ(), "LC_ALL=C")
	if root, _, ok := strings.Cut(path, "/debian/usr/"); ok && strings.HasPrefix(path, cache) {
		libraries := glob(root+"/debian/usr/lib/*-linux-*", root+"/debian/lib/*-linux-*")
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	}
	return cmd, nil
}

func cacheFolder() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/cache/memsweep-pgtest", nil // The servers run as nobody, who cannot enter root's home.
	}
	folder, err := os.UserCacheDir()
	return filepath.Join(folder, "memsweep-pgtest"), err
}

func locate(cache, name string) (string, error) {
	anchor, pkg := "postgres", "postgresql"
	if name == "pgbouncer" {
		anchor, pkg = name, name
	}
	path := installed(anchor)
	if path == "" {
		var err error
		if path, err = fetch(filepath.Join(cache, pkg), pkg, anchor); err != nil {
			install := "sudo apt-get install "
			if runtime.GOOS == "darwin" {
				install = "brew install "
			}
			return "", fmt.Errorf("%s is not installed and could not be fetched; run `%s%s`\n%w", anchor, install, pkg, err)
		}
	}
	// Programs come from beside the server where possible, so that their versions agree.
	if path, err := exec.LookPath(filepath.Join(filepath.Dir(path), name)); err == nil {
		return path, nil
	}
	if path := installed(name); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("%s is missing beside %s; install the Postgres client programs", name, path)
}

func installed(name string) string {
	folders := append(filepath.SplitList(os.Getenv("PATH")), glob(
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/sbin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/opt/homebrew/bin")...)
	return find(name, folders)
}

func find(name string, folders []string) string {
	for _, folder := range folders {
		path, err := exec.LookPath(filepath.Join(folder, name))
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil {
			return path
		}
	}
	return ""
}

// glob lists the matches of each pattern, newest version first.
func glob(patterns ...string) []string {
	var paths []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		paths = append(paths, matches...)
	}
	return paths
}

// fetch unpacks a package into folder, once, and returns the path of its program.
func fetch(folder, pkg, program string) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	// Test packages run side by side, and only one of them may download.
	lock, err := os.Open(folder)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	unpacked := func(root string) string {
		return find(program, glob(root+"/usr/lib/postgresql/*/bin", root+"/usr/sbin", root+"/bin"))
	}
	origins := []struct {
		root   string
		unpack func(root, pkg string) error
	}{{filepath.Join(folder, "debian"), fromDebian}, {filepath.Join(folder, "conda"), fromCondaForge}}
	for _, origin := range origins {
		if _, err := os.Stat(origin.root + ".done"); err == nil && unpacked(origin.root) != "" {
			return unpacked(origin.root), nil
		}
	}
	var failures error
	for _, origin := range origins {
		err := errors.Join(os.RemoveAll(origin.root), origin.unpack(origin.root, pkg))
		if path := unpacked(origin.root); err == nil && path != "" {
			return path, os.WriteFile(origin.root+".done", nil, 0o644)
		}
		failures = errors.Join(failures, err, fmt.Errorf("no %s in %s", program, origin.root))
	}
	return "", failures
}

// fromDebian unpacks a package and those that it needs and the system lacks. It keeps package
// lists of its own, so it needs no root and changes nothing in the system.
func fromDebian(root, pkg string) error {
	work := root + ".apt"
	defer os.RemoveAll(work)
	if err := os.MkdirAll(filepath.Join(work, "lists", "partial"), 0o755); err != nil {
		return err
	}
	apt := func(args ...string) (string, error) {
		private := []string{"-o", "Dir::State::Lists=" + work + "/lists", "-o", "Dir::Cache=" + work, "-o", "Debug::NoLocking=1"}
		return output(work, "apt-get", append(private, args...)...)
	}
	// One unreachable repository fails the update, though the others may have the package.
	_, updateErr := apt("update")
	plan, err := apt("install", "--simulate", "--reinstall", "--no-install-recommends", pkg)
	if err != nil {
		return errors.Join(updateErr, err)
	}
	download := []string{"download"}
	for line := range strings.Lines(plan) {
		// LLVM is most of the download, and only the JIT compiler loads it.
		if words := strings.Fields(line); len(words) > 1 && words[0] == "Inst" && !strings.HasPrefix(words[1], "libllvm") {
			download = append(download, words[1])
		}
	}
	if _, err := apt(download...); err != nil {
		return err
	}
	for _, archive := range glob(work + "/*.deb") {
		if _, err := output(work, "dpkg", "-x", archive, root); err != nil {
			return err
		}
	}
	return nil
}

func fromCondaForge(root, pkg string) error {
	_, err := output("", "micromamba", "create", "--yes", "--prefix", root, "--override-channels", "--channel", "conda-forge", pkg)
	return err
}

func output(folder, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir = folder
	return run(cmd)
}

func run(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, out)
	}
	return string(out), nil
}
