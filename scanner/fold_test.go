package scanner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/scanner"
)

func withCopies(rep *report.Report) []string {
	return describe(rep, func(f *report.Finding) string {
		return fmt.Sprint(f.Origin.Table, " ", f.MemoryID, " ", f.Field, " ", f.State, " +", f.IndexCopies)
	})
}

func TestDerivedColumnsFoldButHideNothing(t *testing.T) {
	a, b := token(1), token(2)
	rep := scan(t, scanner.Options{},
		newTable("entities", "id* name normalized_name scope", row("e1", a, strings.ToLower(a), "s"), row("e2", a, b, "s")),
		newTable("notes", "id* body search", row("1", a, "'"+strings.ToLower(a)+"':1A"), row("2", "clean", "'"+b+"':1")))
	want(t, withCopies(rep),
		"entities e1 name live +1", "entities e2 name live +0", "entities e2 normalized_name live +0",
		"notes 1 body live +1", "notes 2 search live +0")
}

func TestIndexCopyStaysWhereItsRowIsGone(t *testing.T) {
	a, b := token(1), token(2)
	rep := scan(t, scanner.Options{},
		newTable("memories", "id* content source", row("m2", "second "+a, a)),
		newTable("audit", "id* payload", row("1", b)),
		newTable("memory_fts_content", "id* content", row("1", "first "+a), row("2", "second "+a), row("3", b)).indexOf("memory_fts"),
		newTable("memory_fts_data", "id* block", row("10", strings.ToLower(a+" "+b))).indexOf("memory_fts"))
	want(t, withCopies(rep),
		"audit 1 payload live +0", "memories m2 content live +2", "memories m2 source live +0",
		"memory_fts_content 1 content history +0", "memory_fts_content 3 content history +1")
}

func TestIndexWithoutItsTableIsLive(t *testing.T) {
	index := newTable("notes_fts_content", "id* body", row("1", token(1))).indexOf("notes_fts")
	want(t, withCopies(scan(t, scanner.Options{}, index)), "notes_fts_content 1 body live +0")
	rep := scan(t, scanner.Options{Exclude: []string{"notes"}}, index, newTable("notes", "id* body", row("1", token(1))))
	want(t, withCopies(rep), "notes_fts_content 1 body live +0")
}
