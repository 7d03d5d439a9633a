package pgtest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestClusterServesAndStops(t *testing.T) {
	t.Setenv("PGDATABASE", "elsewhere")
	t.Setenv("DATABASE_URL", "elsewhere")
	cluster := New(t)
	if got := os.Getenv("PGDATABASE") + os.Getenv("DATABASE_URL"); got != "" {
		t.Errorf("the environment still holds %q", got)
	}
	db := cluster.Database(t).Role(t, "")
	var user string
	check(t, db.Pooled(t, 1).Connect(t).QueryRow(t.Context(), "SELECT current_user").Scan(&user))
	if user != db.User {
		t.Errorf("connected as %q, want %q", user, db.User)
	}
	pid := postmaster(t, cluster.folder)
	cluster.Stop()
	if !gone(pid, cluster.folder) {
		t.Error("the server or its folder outlived Stop")
	}
}

func TestClusterEndsWithAKilledOwner(t *testing.T) {
	if os.Getenv("MEMSWEEP_TEST_OWNER") != "" {
		fmt.Println(New(t).folder)
		time.Sleep(time.Minute)
		return
	}
	owner := exec.Command(os.Args[0], "-test.run", t.Name())
	owner.Env = append(os.Environ(), "MEMSWEEP_TEST_OWNER=1")
	out, err := owner.StdoutPipe()
	check(t, err)
	check(t, owner.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	folder := strings.TrimSpace(line)
	pid := postmaster(t, folder)
	check(t, owner.Process.Kill())
	_ = owner.Wait()
	for deadline := time.Now().Add(time.Minute); !gone(pid, folder); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the server or its folder outlived its owner")
		}
	}
}

func TestFailedStartShowsTheLog(t *testing.T) {
	_, err := Start("no_such_setting=1")
	if err == nil || !strings.Contains(err.Error(), "no_such_setting") {
		t.Errorf("got %v, want the server's complaint", err)
	}
}

func TestFetchWithoutPackageManagersSaysWhatIsMissing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := fetch(t.TempDir(), "postgresql", "postgres")
	if err == nil || !strings.Contains(err.Error(), "apt-get") || !strings.Contains(err.Error(), "micromamba") {
		t.Errorf("got %v, want both package managers named", err)
	}
}

func postmaster(t *testing.T, folder string) int {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(folder, "data", "postmaster.pid"))
	check(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(content))[0])
	check(t, err)
	return pid
}

func gone(pid int, folder string) bool {
	_, err := os.Stat(folder)
	return os.IsNotExist(err) && syscall.Kill(pid, 0) != nil
}
