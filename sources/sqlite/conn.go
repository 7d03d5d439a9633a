//go:build cgo

package sqlite

import (
	"database/sql/driver"
	"errors"
	"io"
	"net/url"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/memsweep/memsweep/sources"
)

// conn is a connection of the driver. It has no mutex, so goroutines must take turns.
type conn struct {
	driver *sqlite3.SQLiteConn
	// rows is the open statement, if any.
	rows *rows
}

func connect(path, parameters string) (*conn, error) {
	// Waiting is left to the caller, who can be cancelled.
	uri := url.URL{Scheme: "file", Path: path, RawQuery: parameters + "&_mutex=no&_busy_timeout=0"}
	opened, err := new(sqlite3.SQLiteDriver).Open(uri.String())
	if err != nil {
		return nil, err
	}
	c := &conn{driver: opened.(*sqlite3.SQLiteConn)}
	c.driver.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, sources.MaxCell)
	// Each page is read once, so a small cache loses nothing and stays in the core's own.
	if err := c.exec("PRAGMA trusted_schema = OFF; PRAGMA cache_size = 32"); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) close() {
	c.closeRows()
	c.driver.Close()
}

func (c *conn) closeRows() {
	if c.rows != nil {
		c.rows.close()
		c.rows = nil
	}
}

// begin starts a transaction and pins its snapshot by reading the version of the schema.
func (c *conn) begin() (schemaVersion int64, err error) {
	c.end()
	if err := c.exec("BEGIN"); err != nil {
		return 0, err
	}
	return c.number("PRAGMA schema_version")
}

// end closes the statement and the transaction, and so gives up every lock that blocks a writer.
func (c *conn) end() {
	c.closeRows()
	if !c.driver.AutoCommit() {
		_ = c.exec("ROLLBACK") // Nothing was written, so nothing can fail.
	}
}

func (c *conn) exec(sql string) error {
	_, err := c.driver.Exec(sql, nil)
	return err
}

// record is a row of a query about the schema.
type record []driver.Value

func (r record) number(i int) int64 {
	n, _ := r[i].(int64)
	return n
}

func (r record) text(i int) string {
	s, _ := r[i].(string)
	return s
}

func (c *conn) query(sql string) ([]record, error) {
	result, err := c.driver.Query(sql, nil)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	var records []record
	for {
		row := make(record, len(result.Columns()))
		switch err := result.Next(row); {
		case errors.Is(err, io.EOF):
			return records, nil
		case err != nil:
			return nil, err
		}
		records = append(records, row)
	}
}

// number returns the one value of a query, or io.EOF if it has no row.
func (c *conn) number(sql string) (int64, error) {
	records, err := c.query(sql)
	if err != nil {
		return 0, err
	}
	if len(records) == 0 {
		return 0, io.EOF
	}
	return records[0].number(0), nil
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
