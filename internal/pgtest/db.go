package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// DB is a database on loopback, as one role sees it.
type DB struct {
	Port                 int
	Name, User, Password string
}

// URL is the database's address, with the password.
func (db DB) URL() string {
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(db.User, db.Password),
		Host: fmt.Sprintf("127.0.0.1:%d", db.Port), Path: "/" + db.Name,
	}
	return address.String()
}

// Connect opens a connection that closes when the test ends.
func (db DB) Connect(t testing.TB) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), db.URL())
	check(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// Exec runs one statement with arguments, or several without, on a connection of its own.
func (db DB) Exec(t testing.TB, sql string, args ...any) {
	t.Helper()
	conn := db.Connect(t)
	defer conn.Close(t.Context())
	_, err := conn.Exec(t.Context(), sql, args...)
	check(t, err)
}

// Role creates a role without privileges, with options such as "CONNECTION LIMIT 1", and returns
// the database as that role.
func (db DB) Role(t testing.TB, options string) DB {
	t.Helper()
	role := db
	role.User, role.Password = uniqueName("role"), rand.Text()
	db.Exec(t, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s' %s", role.User, role.Password, options))
	return role
}

// Pooled starts PgBouncer in transaction mode, with at most size server connections, and returns
// the database as seen through it. It stops when the test ends.
func (db DB) Pooled(t testing.TB, size int) DB {
	t.Helper()
	s, err := newServer()
	check(t, err)
	t.Cleanup(s.Stop)
	check(t, s.choosePort())
	check(t, s.write("users", fmt.Sprintf("%q %q\n", db.User, db.Password)))
	check(t, s.write("pgbouncer.ini", fmt.Sprintf(`[databases]
%s = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = %d
`, db.Name, db.Port, s.port, size)))
	check(t, s.start("KILL", "process up", "pgbouncer", "pgbouncer.ini"))
	db.Port = s.port
	return db
}

// Await returns once a query gives true. It connects anew each time, so it sees new settings.
func (db DB) Await(t testing.TB, sql string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !db.Holds(t, sql); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never true: %s", sql)
		}
	}
}

// Holds returns the result of a query for one Boolean.
func (db DB) Holds(t testing.TB, sql string) (holds bool) {
	t.Helper()
	conn := db.Connect(t)
	defer conn.Close(t.Context())
	check(t, conn.QueryRow(t.Context(), sql).Scan(&holds))
	return holds
}
