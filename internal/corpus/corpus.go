// Package corpus loads testdata/corpus, a small memory store with known findings, into SQLite and Postgres.
package corpus

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/memsweep/memsweep/internal/fake"
)

// Corpus is the store with its templates filled, the same way each time.
type Corpus struct {
	// Expected holds every finding of a default scan.
	Expected []Finding
	// Fakes can tell whether an output shows one of the store's secrets.
	Fakes *fake.Source

	script string
}

// Finding is the part of a report's finding that the corpus fixes.
type Finding struct {
	Table       string `json:"table"`
	MemoryID    string `json:"memory_id"`
	Scope       string `json:"scope"`
	Field       string `json:"field"`
	Detector    string `json:"detector"`
	Tier        string `json:"tier"`
	Invalidated bool   `json:"invalidated"`
}

// Load reads the corpus in a folder.
func Load(folder string) (*Corpus, error) {
	template, err := os.ReadFile(filepath.Join(folder, "store.sql"))
	if err != nil {
		return nil, err
	}
	expected, err := os.ReadFile(filepath.Join(folder, "expected.csv"))
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(bytes.NewReader(expected)).ReadAll()
	if err != nil {
		return nil, err
	}
	c := &Corpus{Fakes: fake.New(1)}
	c.script = c.Fakes.Expand(string(template))
	for _, r := range records[1:] {
		c.Expected = append(c.Expected, Finding{r[0], r[1], r[2], r[3], r[4], r[5], r[6] == "true"})
	}
	return c, nil
}

// WriteSQLite writes the store to a file, in place of any that is there.
func (c *Corpus) WriteSQLite(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		return err
	}
	_, err = db.Exec("BEGIN;" + c.script + "COMMIT")
	return errors.Join(err, db.Close())
}

// WritePostgres creates the store's tables in an empty database.
func (c *Corpus) WritePostgres(ctx context.Context, url string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, c.script).Close(), conn.Close(ctx))
}
