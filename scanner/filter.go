package scanner

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/memsweep/memsweep/sources"
)

// filter applies the globs of one scan, and remembers which of them matched.
type filter struct {
	tables, columns, exclude globs
	// folder is the working folder, or empty if that is not known.
	folder string
}

type glob struct {
	flag, pattern string
	matched       atomic.Bool
}

type globs []*glob

func newFilter(options *Options) *filter {
	build := func(flag string, patterns []string) (all globs) {
		for _, pattern := range patterns {
			all = append(all, &glob{flag: flag, pattern: pattern})
		}
		return all
	}
	folder, _ := os.Getwd()
	return &filter{build("--table", options.Tables), build("--column", options.Columns), build("--exclude", options.Exclude), folder}
}

func (f *filter) all() globs { return slices.Concat(f.tables, f.columns, f.exclude) }

func (f *filter) check() error {
	for _, g := range f.all() {
		if g.pattern == "" || !doublestar.ValidatePattern(g.pattern) {
			return fmt.Errorf("%s %q is not a valid glob; close its brackets, or escape them with a backslash", g.flag, g.pattern)
		}
	}
	return nil
}

// unmatched returns an error for the first glob that has matched nothing.
func (f *filter) unmatched() error {
	for _, g := range f.all() {
		if !g.matched.Load() {
			return fmt.Errorf("%s %q matches nothing; check its spelling, or remove it", g.flag, g.pattern)
		}
	}
	return nil
}

// leavesOut returns the reason why a table is not to be read, if there is one.
func (f *filter) leavesOut(table *sources.Table) string {
	excluded := f.exclude.any(func(pattern string) bool {
		return f.matchesTable(pattern, table) || f.matchesDatabase(pattern, table)
	})
	selected := len(f.tables) == 0 || f.tables.any(func(pattern string) bool { return f.matchesTable(pattern, table) })
	switch {
	case excluded:
		return sources.ExcludedReason
	case !selected:
		return "not selected by --table"
	}
	return ""
}

const noColumnReason = "no column is selected"

// scans reports whether a column of the table, or a member of a file's records, is to be scanned.
func (f *filter) scans(table *sources.Table, column string) bool {
	excluded := f.exclude.any(func(pattern string) bool { return table.Name != "" && f.matchesColumn(pattern, table, column) })
	selected := len(f.columns) == 0 ||
		f.columns.any(func(pattern string) bool { return matches(pattern, column) || f.matchesColumn(pattern, table, column) })
	return selected && !excluded
}

// leaveUnread gives the column globs the benefit of the doubt where only records could show a match.
func (f *filter) leaveUnread(table *sources.Table) {
	f.columns.any(func(string) bool { return table.Shape == sources.Documents })
}

// any tries every glob, so that each one that matches is known to have done so.
func (all globs) any(match func(pattern string) bool) (found bool) {
	for _, g := range all {
		if match(g.pattern) {
			g.matched.Store(true)
			found = true
		}
	}
	return found
}

func (all globs) allMatched() bool {
	return !slices.ContainsFunc(all, func(g *glob) bool { return !g.matched.Load() })
}

func matches(pattern, name string) bool {
	return pattern == name || doublestar.MatchUnvalidated(pattern, name)
}

// matchesTable takes a partition or an index for the table that it belongs to, with or without its schema.
func (f *filter) matchesTable(pattern string, table *sources.Table) bool {
	if table.Kind == sources.File {
		return f.matchesPath(pattern, table.Source)
	}
	for _, name := range [...]string{table.Name, table.Parent, table.IndexOf} {
		// To a glob a slash is special, but in a table's name it is not.
		pattern, name := strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00")
		_, bare, qualified := strings.Cut(name, ".")
		switch {
		case name == "":
		case matches(pattern, name):
			return true
		case table.Kind != sources.Postgres:
		case qualified && matches(pattern, bare):
			return true
		case !qualified && strings.HasPrefix(pattern, "public.") && matches(pattern, "public."+name):
			return true
		}
	}
	return false
}

// matchesDatabase needs a glob that looks like a path, so that "mem*" means tables and not memory.db.
func (f *filter) matchesDatabase(pattern string, table *sources.Table) bool {
	return table.Kind == sources.SQLite && strings.ContainsAny(pattern, "./") && f.matchesPath(pattern, table.Source)
}

func (f *filter) matchesColumn(pattern string, table *sources.Table, column string) bool {
	dot := strings.LastIndexByte(pattern, '.')
	return dot > 0 && matches(pattern[dot+1:], column) && f.matchesTable(pattern[:dot], table)
}

// matchesPath reports whether the glob covers some of the path's consecutive elements.
func (f *filter) matchesPath(pattern, path string) bool {
	pattern, path = f.local(pattern), f.local(path)
	if !filepath.IsAbs(pattern) {
		pattern, path = "**/"+pattern, strings.TrimPrefix(path, "/")
	}
	return strings.HasSuffix("/"+path, strings.TrimPrefix(pattern, "**")) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

// local gives a path under the working folder one spelling, however it was named.
func (f *filter) local(path string) string {
	if relative, err := filepath.Rel(f.folder, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return filepath.Clean(path)
}
