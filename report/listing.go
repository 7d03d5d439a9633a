package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/memsweep/memsweep/internal/printable"
)

// WriteListing shows a person what a scan would read. It has no verdict, since nothing was read.
func WriteListing(w io.Writer, r *Report) error {
	out := bufio.NewWriter(w)
	var rows [][]string
	for _, c := range r.Coverage {
		var columns []string
		for _, column := range c.Columns {
			columns = append(columns, column.masked)
		}
		rows = append(rows, []string{c.action(), c.Source.masked, c.Table.masked, c.Store,
			estimate(c.Rows), estimate(c.Bytes), joinSome("; ", strings.Join(columns, ", "), c.Reason.masked)})
	}
	writeGrid(out, []string{"ACTION", "SOURCE", "TABLE", "STORE", "ROWS", "BYTES", "DETAILS"}, rows)
	s := r.Summary()
	fmt.Fprintf(out, "\n%s to read, %s to skip, %s unreadable. Nothing was scanned.\n", grouped(s.Read), grouped(s.Skipped), grouped(s.Failed))
	if !r.Config.IsZero() {
		fmt.Fprintf(out, "Configuration: %s.\n", printable.String(r.Config.masked))
	}
	return out.Flush()
}

// WriteListingJSON is [WriteListing] for scripts. No one can take its output for a report.
func WriteListingJSON(w io.Writer, r *Report) error {
	out := bufio.NewWriter(w)
	writeList(out, fmt.Sprintf("{\n  \"schema_version\": %d,\n  \"listing\": ", SchemaVersion), r.Coverage, func(j jsonText, c Coverage) jsonText {
		return j.text(`{"source":`, c.Source).text(`,"table":`, c.Table).quote(`,"action":`, c.action()).
			text(`,"reason":`, c.Reason).quote(`,"store":`, c.Store).number(`,"rows":`, c.Rows).number(`,"bytes":`, c.Bytes).
			texts(`,"columns":`, c.Columns).raw("}")
	})
	fmt.Fprint(out, "\n}\n")
	return out.Flush()
}

func (c *Coverage) action() string {
	switch c.Status {
	case Skipped:
		return "skip"
	case Failed:
		return "fail"
	}
	return "read"
}

func estimate(n int64) string {
	if n <= 0 {
		return ""
	}
	return grouped(n)
}
