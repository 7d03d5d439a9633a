package postgres

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// All wording is ours: the server's messages can quote cells, and the driver's the address.
var (
	errNoTables    = errors.New("the database has no tables; check the database name in the address")
	errLost        = errors.New("the connection to the server was lost; scan again")
	errStopped     = errors.New("the scan was stopped; scan again")
	errNotStarted  = errors.New("the connection to the server kept breaking; scan again")
	errChanged     = errors.New("the table kept being altered or replaced; scan again when no migration runs")
	errYielded     = errors.New("the scan kept giving way to statements that needed the table to themselves; scan again when no migration or VACUUM FULL runs")
	errUnprotected = errors.New("the server did not keep the read-only transaction; connect directly, or through a pooler in session or transaction mode")
	errRowSecurity = errors.New("row-level security hides rows from this role; use a role with BYPASSRLS and pg_read_all_data")
	errUnlogged    = errors.New("a standby has no copy of an unlogged table; scan the primary")
)

const grantAdvice = "grant it, or use a role with pg_read_all_data"

// sqlState is an error from the server, reduced to its code.
type sqlState string

const (
	lockNotAvailable sqlState = "55P03"
	tooManyClients   sqlState = "53300"
	queryCancelled   sqlState = "57014"
)

// meansChanged reports whether a name that was listed means nothing now, or something else.
func (code sqlState) meansChanged() bool {
	return code == "42P01" || code == "3F000" || code == "42703" || code == "42809"
}

func (code sqlState) Error() string {
	if code.meansChanged() {
		return errChanged.Error()
	}
	sentence := "the server could not deliver the rows; see its log"
	switch code {
	case "42501":
		sentence = "this role may not read all of it; use a role with BYPASSRLS and pg_read_all_data"
	case lockNotAvailable, "40P01":
		sentence = "another session kept the table locked; scan again when it is done"
	case "40001":
		sentence = "the standby kept cancelling the read to replay changes; turn on hot_standby_feedback, or scan the primary"
	case "57P01", "57P02":
		sentence = "the server ended the connection; scan again"
	case queryCancelled:
		sentence = "the server cancelled the read; scan again"
	case "XX001", "XX002":
		sentence = "the table is damaged; see the server's log"
	case "08P01":
		sentence = "the server or its pooler broke off; see their logs, and check that the pooler allows transactions"
	}
	return fmt.Sprintf("%s (SQLSTATE %s)", sentence, string(code))
}

// isTransient reports whether a fresh start at the table may succeed. A connection that was ended
// while rows flowed is not retried: an administrator may have meant it.
func isTransient(err error) bool {
	code, _ := errors.AsType[sqlState](err)
	return code == lockNotAvailable || code == "40001" || code == "40P01" || code.meansChanged() ||
		errors.Is(err, errChanged) || errors.Is(err, errYielded) || errors.Is(err, errNotStarted)
}

// isFalseStart reports whether a transaction failed for what came before it: the server had closed
// the idle connection, or the role's statement_timeout struck before it was unset.
func isFalseStart(err error) bool { return errors.Is(err, errLost) || errors.Is(err, queryCancelled) }

// explain reduces an error to the one sentence that says most.
func explain(err error) error {
	if code, ok := errors.AsType[sqlState](err); ok {
		return code
	}
	if errors.Is(err, context.Canceled) {
		return errStopped
	}
	return err
}

// connectError hides the driver's error behind a sentence of ours.
type connectError struct{ cause error }

func (e connectError) code() sqlState {
	if refusal, ok := errors.AsType[*pgconn.PgError](e.cause); ok {
		return sqlState(refusal.Code)
	}
	return ""
}

func isServerFull(err error) bool {
	failure, ok := errors.AsType[connectError](err)
	return ok && failure.code() == tooManyClients
}

func (e connectError) Error() string {
	if code := e.code(); code != "" {
		return fmt.Sprintf("%s (SQLSTATE %s)", refusalSentence(code), string(code))
	}
	switch text := e.cause.Error(); {
	case is[*net.DNSError](e.cause):
		return "the host name was not found; check the address"
	case is[*tls.CertificateVerificationError](e.cause), is[x509.UnknownAuthorityError](e.cause):
		return "the server's certificate could not be verified; check the host name and sslrootcert"
	case errors.Is(e.cause, syscall.ECONNREFUSED), errors.Is(e.cause, syscall.ENOENT):
		return "no server is listening there; check the host and port, and that Postgres is running"
	case pgconn.Timeout(e.cause), errors.Is(e.cause, context.DeadlineExceeded):
		return "the server did not answer in time; check the host, port and firewall, or raise connect_timeout"
	case strings.Contains(text, "require_auth check"), strings.Contains(text, "channel binding"):
		return "the server does not offer the required authentication; check require_auth and channel_binding"
	case strings.Contains(text, "ValidateConnect"):
		return "no server of the required kind was found; check target_session_attrs"
	case strings.Contains(text, "server refused TLS"):
		return "the server does not offer TLS; turn it on there, or check sslmode"
	}
	return "no Postgres server could be reached there; check the host, port and sslmode"
}

func refusalSentence(code sqlState) string {
	switch code {
	case "28P01":
		return "the server rejected the user name or password; check them in the address, PGPASSWORD or .pgpass"
	case "28000":
		return "the server does not let this role in; check the user name, sslmode and pg_hba.conf"
	case "3D000":
		return "the database does not exist; check its name in the address"
	case "42501":
		return "this role may not connect to the database; grant it CONNECT"
	case tooManyClients:
		return "the server has no connection free for this role; close some, or raise the limit"
	case "57P03":
		return "the server is starting or stopping; try again shortly"
	}
	return "the server or its pooler refused the connection; check the user, password, database and options"
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
