// Package pgtest runs throwaway Postgres clusters on loopback, for tests and benchmarks.
//
//	db := pgtest.New(t).Database(t)
//	db.Exec(t, "CREATE TABLE notes (body text)")
//	scan(db.URL())
//
// It uses the installed server, or else fetches one from Debian's packages or conda-forge into a
// cache folder. A cluster ends with the process that started it, even if that is killed.
package pgtest

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Cluster is a running Postgres server. It takes about a second to start, so tests should share
// one and take a [Cluster.Database] each.
type Cluster struct {
	*server
	password string
}

// New starts a cluster that stops when the test ends.
func New(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	cluster, err := Start(settings...)
	check(t, err)
	t.Cleanup(cluster.Stop)
	return cluster
}

// Start starts a cluster with settings such as "work_mem=8MB". It also clears the variables that
// could lead this process or its children to another server.
func Start(settings ...string) (*Cluster, error) {
	ClearEnv()
	password := rand.Text()
	return start(password, settings, func(s *server) error {
		if err := s.write("password", password); err != nil {
			return err
		}
		return s.run("initdb", "--pgdata=data", "--username=admin", "--pwfile=password", "--auth=scram-sha-256",
			"--encoding=UTF8", "--locale=C", "--no-sync")
	})
}

// Standby starts a hot standby of the cluster, which stops when the test ends.
func (c *Cluster) Standby(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	standby, err := start(c.password, settings, func(s *server) error {
		return s.run("pg_basebackup", "--pgdata=data", "--dbname="+c.Admin().URL(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	})
	check(t, err)
	t.Cleanup(standby.Stop)
	return standby
}

func start(password string, settings []string, create func(*server) error) (*Cluster, error) {
	s, err := newServer()
	if err != nil {
		return nil, err
	}
	if err = create(s); err == nil {
		err = s.choosePort()
	}
	if err == nil {
		args := []string{"-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", ""}
		for _, setting := range append([]string{"fsync=off", "full_page_writes=off", "jit=off"}, settings...) {
			args = append(args, "-c", setting)
		}
		err = s.start("QUIT", "ready to accept", "postgres", args...)
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return &Cluster{s, password}, nil
}

// Admin is the maintenance database, as the superuser.
func (c *Cluster) Admin() DB {
	return DB{Port: c.port, Name: "postgres", User: "admin", Password: c.password}
}

// Database creates an empty database, with options such as "ENCODING 'LATIN1'".
func (c *Cluster) Database(t testing.TB, options ...string) DB {
	t.Helper()
	db := c.Admin()
	db.Name = uniqueName("db")
	c.Admin().Exec(t, fmt.Sprintf("CREATE DATABASE %s TEMPLATE template0 %s", db.Name, strings.Join(options, " ")))
	return db
}

// ClearEnv unsets DATABASE_URL and the PG variables.
func ClearEnv() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); namesServer(entry) {
			os.Unsetenv(name)
		}
	}
}

// Environ is the environment without DATABASE_URL and the PG variables.
func Environ() []string { return slices.DeleteFunc(os.Environ(), namesServer) }

func namesServer(entry string) bool {
	return strings.HasPrefix(entry, "PG") || strings.HasPrefix(entry, "DATABASE_URL=")
}

func uniqueName(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:8]) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
