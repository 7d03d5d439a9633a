package report

import (
	"bufio"
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/memsweep/memsweep/internal/printable"
)

// Columns are only ever added, at the end.
const (
	csvOpening = "id,secret,source,table,memory_id,scope,field,line,column,detector,tier,sample,invalidated,example,baselined,"
	csvHeader  = csvOpening + "state,store,kind,encoding,test_mode,by_design,unstable_key,index_copies,expires,reason"
)

func writeCSV(out *bufio.Writer, r *Report, _ Style) {
	header := strings.Split(csvHeader, ",")
	w := csv.NewWriter(out)
	defer w.Flush()
	_ = w.Write(header)

	// What was not read comes first, so that no spreadsheet passes for a whole one.
	for _, c := range r.withStatus(Failed) {
		cells := map[string]string{"source": csvText(c.Source.masked), "table": csvText(c.Table.masked),
			"tier": "incomplete", "reason": csvText(c.Reason.masked)}
		var row []string
		for _, name := range header {
			row = append(row, cells[name])
		}
		_ = w.Write(row)
	}

	var row []string
	flag := strconv.FormatBool
	for i := range r.Findings {
		f := fetch(r.Findings, i)
		id, secret := "", ""
		if r.KeyID != "" {
			id, secret = f.ID.String(), f.Secret.String()
		}
		row = append(row[:0], id, secret, csvText(f.Origin.Source.masked), csvText(f.Origin.Table.masked),
			csvText(f.MemoryID.masked), csvText(f.Scope.masked), csvText(f.Field.masked),
			strconv.Itoa(f.Line), strconv.Itoa(f.Column), csvText(f.Detector.Name.masked), string(f.Tier),
			csvText(f.Sample.masked), flag(f.State == Invalidated), flag(f.Example), flag(f.Baselined),
			f.State.String(), csvText(f.Origin.Store), csvText(f.Kind.masked), csvText(f.Encoding), flag(f.TestMode),
			flag(f.ByDesign), flag(f.Origin.UnstableKey), strconv.Itoa(int(f.IndexCopies)), string(f.appendExpiry(nil)), "")
		_ = w.Write(row)
	}
}

// csvText keeps a cell on one line, and puts an apostrophe before what a spreadsheet would run.
// In many languages spreadsheets split at semicolons, so a cell may start after one too.
func csvText(text string) string {
	text = printable.String(text)
	if !strings.Contains(text, ";") {
		return defuseFormula(text)
	}
	parts := strings.Split(text, ";")
	for i, part := range parts {
		parts[i] = defuseFormula(part)
	}
	return strings.Join(parts, ";")
}

func defuseFormula(cell string) string {
	for _, r := range cell {
		switch r {
		case ' ', '"', '\u00a0', '\u3000':
		case '=', '+', '-', '@', '＝', '＋', '－', '＠':
			return "'" + cell
		default:
			return cell
		}
	}
	return cell
}
