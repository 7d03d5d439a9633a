//go:build cgo

package sqlite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/memsweep/memsweep/sources"
)

// virtualTable is what the declaration of a virtual table says. None is ever queried: its module
// may be missing, and all that it stores lies in ordinary shadow tables.
type virtualTable struct {
	name     string
	fullText bool
	columns  []string
	// content names the table that holds an index's text, if the index has no copy of its own.
	content     string
	contentless bool
}

func parseVirtualTable(name, sql string) *virtualTable {
	v := &virtualTable{name: name}
	words := sqlWords(sql)
	open := slices.Index(words, "(")
	if open < 1 {
		open = len(words)
	}
	if open == 0 || !slices.Contains([]string{"fts3", "fts4", "fts5"}, strings.ToLower(unquote(words[open-1]))) {
		return v
	}
	v.fullText = true
	start, depth := open+1, 0
	for i := start; i < len(words); i++ {
		switch word := words[i]; {
		case depth == 0 && (word == "," || word == ")"):
			v.addArgument(words[start:i])
			start = i + 1
		case word == "(":
			depth++
		case word == ")":
			depth--
		}
	}
	return v
}

func (v *virtualTable) addArgument(words []string) {
	switch {
	case len(words) == 0:
	case len(words) == 1 || words[1] != "=":
		v.columns = append(v.columns, unquote(words[0]))
	case strings.EqualFold(words[0], "content"):
		v.content = unquote(strings.Join(words[2:], ""))
		v.contentless = v.content == ""
	}
}

func (v *virtualTable) skipReason() string {
	if v.contentless {
		return "a contentless full-text index keeps only split, lower-cased words, which cannot be scanned"
	}
	return "a virtual table; what it stores in this file is read from its shadow tables"
}

// shadows names the tables that a full-text index may have.
func (v *virtualTable) shadows() (names []string) {
	if !v.fullText {
		return nil
	}
	for _, suffix := range []string{"config", "data", "docsize", "idx", "segdir", "segments", "stat"} {
		names = append(names, v.name+"_"+suffix)
	}
	if v.content == "" {
		names = append(names, v.name+"_content")
	}
	return names
}

// label ties a shadow table to its index, and gives the copied columns the names that users know.
func (v *virtualTable) label(table *sources.Table) {
	table.IndexOf = cmp.Or(v.content, v.name)
	if table.Name != v.name+"_content" {
		return
	}
	for i, name := range v.columns {
		stored := "c" + strconv.Itoa(i)
		at := slices.IndexFunc(table.Columns, func(c sources.Column) bool { return c.Name == stored || c.Name == stored+name })
		if at >= 0 && !slices.ContainsFunc(table.Columns, func(c sources.Column) bool { return c.Name == name }) {
			table.Columns[at].Name = name
		}
	}
}

// sqlWords splits SQL into names, quoted strings and single marks, and drops comments.
func sqlWords(sql string) (words []string) {
	for sql = strings.TrimSpace(sql); sql != ""; sql = strings.TrimSpace(sql) {
		length := 1
		switch first := sql[0]; {
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
			continue
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql, "*/")
			continue
		case first == '[':
			length = strings.IndexByte(sql, ']') + 1
		case first == '\'', first == '"', first == '`':
			// A doubled quotation mark stands for one, so the word ends where none follows.
			for length = 0; length < len(sql) && sql[length] == first; {
				length += strings.IndexByte(sql[length+1:]+string(first), first) + 2
			}
		case !strings.ContainsRune("(),=", rune(first)):
			length = 1 + strings.IndexAny(sql[1:]+" ", "(),='\"`[-/ \t\r\n")
		}
		length = min(max(length, 1), len(sql))
		words, sql = append(words, sql[:length]), sql[length:]
	}
	return words
}

func unquote(word string) string {
	if len(word) < 2 || !strings.Contains("'\"`[", word[:1]) {
		return word
	}
	mark := word[len(word)-1:]
	return strings.ReplaceAll(word[1:len(word)-1], mark+mark, mark)
}
