package pgtest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// keeper runs a server until its own standard input closes, which happens however the process
// that started it ends, and then removes the server's folder. It outlives a server that fails, so
// that the log can still be read.
const keeper = `
signal=$1 folder=$2; shift 2
exec 3<&0
"$@" >"$folder/log" 2>&1 3<&- &
server=$!
{ read -r _ <&3; [ -e "$folder/ended" ] || kill -s "$signal" $server; } &
wait $server
: >"$folder/ended"
wait
rm -rf "$folder"`

// server is a process that listens on a loopback port, with a folder of its own.
type server struct {
	port    int
	folder  string
	account *syscall.Credential // nil unless this process is root, as whom the servers refuse to run
	keeper  *exec.Cmd
	leash   io.Closer
}

func newServer() (*server, error) {
	s, parent := new(server), ""
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return nil, err
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		// Root's own TMPDIR may be closed to others.
		s.account, parent = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, "/tmp"
	}
	var err error
	if s.folder, err = os.MkdirTemp(parent, "pgtest-"); err != nil {
		return nil, err
	}
	return s, s.own(s.folder)
}

func (s *server) own(path string) error {
	if s.account == nil {
		return nil
	}
	return os.Chown(path, int(s.account.Uid), int(s.account.Gid))
}

func (s *server) write(name, content string) error {
	path := filepath.Join(s.folder, name)
	return errors.Join(os.WriteFile(path, []byte(content), 0o600), s.own(path))
}

// command prepares a program to run in the server's folder, out of reach of the terminal's Ctrl-C.
func (s *server) command(name string, args ...string) (*exec.Cmd, error) {
	cmd, err := Command(name, args...)
	if err == nil {
		cmd.Dir, cmd.SysProcAttr = s.folder, &syscall.SysProcAttr{Credential: s.account, Setpgid: true}
	}
	return cmd, err
}

func (s *server) run(name string, args ...string) error {
	cmd, err := s.command(name, args...)
	if err == nil {
		_, err = run(cmd)
	}
	return err
}

func (s *server) choosePort() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = listener.Addr().(*net.TCPAddr).Port
	return listener.Close()
}

// start returns once the log says ready. Probing the port could reach a stranger who took it first.
func (s *server) start(stopSignal, ready, name string, args ...string) error {
	cmd, err := s.command(name, args...)
	if err != nil {
		return err
	}
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", keeper, "keeper", stopSignal, s.folder}, cmd.Args...)
	if s.leash, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.keeper = cmd
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(s.Log(), ready); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(s.folder, "ended")); err == nil || time.Now().After(deadline) {
			return fmt.Errorf("%s did not start:\n%s", name, s.Log())
		}
	}
	return nil
}

// Log returns what the server has logged.
func (s *server) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.folder, "log"))
	return string(log)
}

// Stop ends the server at once and deletes its data.
func (s *server) Stop() {
	if s.keeper != nil {
		s.leash.Close()
		_ = s.keeper.Wait() // Whatever the keeper left is removed below.
	}
	os.RemoveAll(s.folder)
}
