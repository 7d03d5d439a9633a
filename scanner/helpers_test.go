package scanner_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/scanner"
	"github.com/memsweep/memsweep/sources"
)

// null stands for a null cell in a table's rows.
const null = "\x00null"

// table is a source of one table, which it delivers two rows at a time on all workers.
type table struct {
	sources.Table
	rows [][]string
}

// newTable takes columns as in "id* content": a star marks a part of the key, and rowid is physical.
func newTable(name, columns string, rows ...[]string) *table {
	t := &table{sources.Table{Kind: sources.SQLite, Source: "store.db", Name: name}, rows}
	keys := 0
	for column := range strings.FieldsSeq(columns) {
		name, isKey := strings.CutSuffix(column, "*")
		c := sources.Column{Name: name, HoldsText: true, Physical: name == "rowid"}
		if isKey {
			keys++
			c.Key = keys
		}
		t.Columns = append(t.Columns, c)
	}
	return t
}

func (t *table) indexOf(name string) *table {
	t.IndexOf = name
	return t
}

func (t *table) Read(ctx context.Context, sink sources.Sink) {
	stream := sink.Begin(&t.Table)
	if stream == nil {
		return
	}
	sink.Expect(int64(len(t.rows)))
	rest := t.rows
	stream.End(sources.Pump(ctx, stream, sink.Workers(), func(batch *sources.Batch) error {
		if len(rest) == 0 {
			return io.EOF
		}
		rows := rest[:min(2, len(rest))]
		rest, batch.Progress = rest[len(rows):], int64(len(rows))
		fill(batch, stream.Selection(), rows...)
		return nil
	}))
}

func fill(batch *sources.Batch, selection sources.Selection, rows ...[]string) *sources.Batch {
	for _, row := range rows {
		for _, column := range selection.Columns {
			if row[column] == null {
				batch.Add(sources.NullCell, nil)
			} else {
				batch.Add(sources.TextCell, []byte(row[column]))
			}
		}
		for range selection.Lookups {
			batch.Add(sources.NullCell, nil)
		}
	}
	return batch
}

type sourceFunc func(context.Context, sources.Sink)

func (f sourceFunc) Read(ctx context.Context, sink sources.Sink) { f(ctx, sink) }

func row(cells ...string) []string { return cells }

func newInspector(t testing.TB, settings detectors.Settings, extra ...detectors.Rule) *inspect.Inspector {
	t.Helper()
	in, err := inspect.New(settings, inspect.Scope{Loose: true, Extra: extra})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func newScanner(t testing.TB, options scanner.Options) *scanner.Scanner {
	t.Helper()
	if options.Inspector == nil {
		options.Inspector = newInspector(t, detectors.Settings{})
	}
	options.Key = report.NewKey("test")
	s, err := scanner.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func scan(t testing.TB, options scanner.Options, all ...sources.Source) *report.Report {
	t.Helper()
	rep, err := newScanner(t, options).Scan(t.Context(), all...)
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

// places lists the findings as "table id field state".
func places(rep *report.Report) []string {
	return describe(rep, func(f *report.Finding) string {
		return fmt.Sprint(f.Origin.Table, " ", f.MemoryID, " ", f.Field, " ", f.State)
	})
}

func describe(rep *report.Report, one func(*report.Finding) string) (all []string) {
	for _, f := range rep.Findings {
		all = append(all, one(f))
	}
	return all
}

func ids(rep *report.Report) []string {
	return describe(rep, func(f *report.Finding) string { return f.ID.String() })
}

func coverage(rep *report.Report) (all []string) {
	for _, c := range rep.Coverage {
		all = append(all, fmt.Sprint(c.Table, " ", c.Status, " ", c.Rows))
	}
	return all
}

// dump holds every text of a report.
func dump(rep *report.Report) string {
	findings := describe(rep, func(f *report.Finding) string {
		bare := *f
		bare.Origin, bare.Detector = nil, nil
		return fmt.Sprintln(bare, *f.Origin, *f.Detector)
	})
	return fmt.Sprint(findings, rep.Coverage, rep.Notes)
}

func want(t testing.TB, got []string, wanted ...string) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(wanted, "\n\t"))
	}
}
