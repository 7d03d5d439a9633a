package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	readBufferSize = 128 << 10
	// maxSilence is longer than PgBouncer's default wait for a free server.
	maxSilence = 5 * time.Minute
)

// conn is a connection that pgconn has opened. Its results are read here because pgconn holds a
// whole row in memory, be it a gigabyte, and because no result may be drained on the way out.
//
// Statements are queued, sent together by flush, and answered through nextRow.
type conn struct {
	socket  net.Conn
	version int
	charset charset

	out []byte
	// unread is the part of buffer that was received and not yet taken.
	buffer, unread []byte
	// awaited counts the ReadyForQuery messages that are still to come.
	awaited int
	// failure is the first error of the exchange under way.
	failure       error
	inTransaction bool
	// origin is the OID of the table that the last statement read, or 0 if the server did not say.
	origin uint32
}

func dial(ctx context.Context, config *pgconn.Config) (*conn, error) {
	opened, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, connectError{err}
	}
	if err := opened.SyncConn(ctx); err != nil {
		opened.Close(ctx)
		return nil, connectError{err}
	}
	taken, err := opened.Hijack()
	if err != nil {
		opened.Close(ctx)
		return nil, connectError{err}
	}
	c := &conn{socket: taken.Conn, charset: charsetOf(taken.ParameterStatuses["server_encoding"]), buffer: make([]byte, readBufferSize)}
	_, _ = fmt.Sscanf(taken.ParameterStatuses["server_version"], "%d", &c.version) // Unknown counts as old.
	return c, nil
}

// closeWith closes the socket when ctx ends, which also makes the server drop its locks.
func (c *conn) closeWith(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { c.socket.Close() })
}

func (c *conn) close() {
	if c.awaited == 0 {
		goodbye, _ := (&pgproto3.Terminate{}).Encode(nil)
		_, _ = c.socket.Write(goodbye) // It only keeps a complaint out of the server's log.
	}
	c.socket.Close()
}

// begin queues the start of a transaction. All settings are local to it, since behind a pooler
// those of the session would stay for the application.
func (c *conn) begin(lockWait time.Duration) {
	sql := fmt.Sprintf(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = %d;
SET LOCAL row_security = off; SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL client_encoding = %s;
SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off;
SET LOCAL bytea_output = hex; SET LOCAL DateStyle = ISO; SET LOCAL TimeZone = 'UTC'`,
		max(lockWait.Milliseconds(), 1), c.charset.clientEncoding)
	if c.version >= 17 {
		sql += "; SET LOCAL transaction_timeout = 0"
	}
	c.send(&pgproto3.Query{String: sql})
	c.awaited++
}

// queue adds an unnamed statement, the only kind that every pooler supports.
func (c *conn) queue(sql string, formats []int16, args ...[]byte) {
	c.send(&pgproto3.Parse{Query: sql})
	c.send(&pgproto3.Bind{Parameters: args, ResultFormatCodes: formats})
	c.send(&pgproto3.Describe{ObjectType: 'P'})
	c.send(&pgproto3.Execute{})
}

func (c *conn) send(message pgproto3.FrontendMessage) {
	c.out, _ = message.Encode(c.out) // Only a message of a gigabyte can fail.
}

func (c *conn) flush() {
	c.send(&pgproto3.Sync{})
	c.awaited++
	c.failure, c.origin = nil, 0
	if _, err := c.socket.Write(c.out); err != nil {
		c.socket.Close() // The next read reports it.
	}
	c.out = c.out[:0]
}

// query sends the queue and one more statement, and returns all rows as text. Null is "".
func (c *conn) query(sql string, args ...[]byte) ([][]string, error) {
	c.queue(sql, nil, args...)
	c.flush()
	var rows [][]string
	for {
		width, err := c.nextRow()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		row := make([]string, width)
		for i := range row {
			size, err := c.valueSize()
			if err != nil {
				return nil, err
			}
			value, err := c.take(max(size, 0), nil)
			if err != nil {
				return nil, err
			}
			row[i] = string(value)
		}
		rows = append(rows, row)
	}
}

// queryRow is like query for a statement that gives one row. None means that its table is gone.
func (c *conn) queryRow(sql string, args ...[]byte) ([]string, error) {
	rows, err := c.query(sql, args...)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, errChanged
	}
	return rows[0], nil
}

// settle ends the transaction and reports whether the connection can serve another.
func (c *conn) settle() bool {
	if c.awaited == 0 && c.inTransaction {
		_, _ = c.query("ROLLBACK") // A failure shows in the state.
	}
	return c.awaited == 0 && !c.inTransaction
}

// nextRow returns the number of values in the next row, all of which must then be read. It gives
// io.EOF only once the server has confirmed that every statement succeeded.
func (c *conn) nextRow() (int, error) {
	for c.awaited > 0 {
		header, err := c.take(5, nil)
		if err != nil {
			return 0, err
		}
		kind, size := header[0], int(binary.BigEndian.Uint32(header[1:]))-4
		if kind == 'D' {
			size = 2
		}
		if size < 0 {
			return 0, errLost
		}
		body, err := c.take(size, nil)
		if err != nil {
			return 0, err
		}
		if kind == 'D' {
			return int(binary.BigEndian.Uint16(body)), nil
		}
		c.handle(kind, body)
	}
	if c.failure != nil {
		return 0, c.failure
	}
	return 0, io.EOF
}

func (c *conn) handle(kind byte, body []byte) {
	switch kind {
	case 'Z':
		c.awaited--
		c.inTransaction = string(body) != "I"
	case 'E':
		if c.failure == nil {
			var response pgproto3.ErrorResponse
			_ = response.Decode(body) // An error without a code is still an error.
			c.failure = sqlState(response.Code)
		}
	case 'T':
		var description pgproto3.RowDescription
		_ = description.Decode(body) // Without fields, the origin is unknown.
		for _, field := range description.Fields {
			c.origin = max(c.origin, field.TableOID)
		}
	}
}

// valueSize reads the size of the row's next value, which is negative for null.
func (c *conn) valueSize() (int, error) {
	word, err := c.take(4, nil)
	if err != nil {
		return 0, err
	}
	return int(int32(binary.BigEndian.Uint32(word))), nil
}

// take returns the next bytes, which are valid until the next call and may be overwritten. If
// they exceed the read buffer they go into spare, or into new memory if that is too small.
func (c *conn) take(size int, spare []byte) ([]byte, error) {
	if size > len(c.unread) {
		return c.receive(size, spare)
	}
	taken := c.unread[:size]
	c.unread = c.unread[size:]
	return taken, nil
}

func (c *conn) receive(size int, spare []byte) ([]byte, error) {
	into := c.buffer
	if size > len(into) {
		into = slices.Grow(spare[:0], size)[:size]
	}
	have := copy(into, c.unread)
	for have < size {
		_ = c.socket.SetReadDeadline(time.Now().Add(maxSilence)) // If it fails, so does the read.
		n, err := c.socket.Read(into[have:])
		if have += n; err != nil && have < size {
			c.unread = nil
			return nil, errors.Join(c.failure, errLost)
		}
	}
	c.unread = into[size:have]
	return into[:size], nil
}

func (c *conn) discard(size int) error {
	for ; size > 0; size -= len(c.buffer) {
		if _, err := c.take(min(size, len(c.buffer)), nil); err != nil {
			return err
		}
	}
	return nil
}
