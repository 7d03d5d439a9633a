package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/sources"
)

// relationKind is pg_class.relkind.
type relationKind byte

const (
	plainTable       relationKind = 'r'
	materializedView relationKind = 'm'
	partitionedTable relationKind = 'p'
	view             relationKind = 'v'
	foreignTable     relationKind = 'f'
	compositeType    relationKind = 'c'
	largeObjectStore relationKind = 'L' // not the server's
)

// identity tells a relation from one that took its name, and from itself under another name.
type identity struct{ oid, name string }

// relation is a table, or something like one, as it was listed.
type relation struct {
	identity
	// sql is the quoted name, in the server's encoding.
	sql     string
	kind    relationKind
	columns []column
	// layout is the value of layoutSQL.
	layout string
	parent *relation
	// leaves are the partitions to be read through this partitioned table.
	leaves      []identity
	bytes, rows int64

	splittable, unpopulated, unreplicated bool
	granted, schemaGranted, rowSecurity   bool
}

type column struct {
	name, sql, typeOID string
	valueType          *valueType
	key                int
	granted, physical  bool
}

// largeObjects presents all large objects as one table. Roles that may read their pages, such as
// pg_read_all_data, may not call lo_get, and owners the other way round.
func largeObjects(count int64, pagesGranted bool) *relation {
	// Both stop just past the limit, which is enough to notice it. A page is a quarter of a block.
	data := fmt.Sprintf("lo_get(t.oid, 0, %d)", sources.MaxCell+1)
	if pagesGranted {
		data = fmt.Sprintf(`(SELECT string_agg(data, '') FROM (SELECT data FROM pg_largeobject WHERE loid = t.oid
			ORDER BY pageno LIMIT %d / (current_setting('block_size')::int / 4) + 1) pages)`, sources.MaxCell)
	}
	return &relation{
		identity: identity{name: "pg_largeobject"}, sql: "pg_largeobject_metadata", kind: largeObjectStore,
		rows: count, granted: true, schemaGranted: true,
		columns: []column{
			{name: "loid", sql: "oid", valueType: &valueType{form: scalar}, key: 1, granted: true},
			{name: "data", sql: data, valueType: &valueType{form: bytea}, granted: true},
		},
	}
}

// covers lists the relations that reading this one accounts for.
func (r *relation) covers() []identity {
	if r.kind == partitionedTable {
		return r.leaves
	}
	return []identity{r.identity}
}

func (r *relation) skipReason() string {
	switch r.kind {
	case view:
		return "a view holds no rows of its own, and reading it would run its code"
	case foreignTable:
		return "a foreign table's rows are stored elsewhere, and reading it would run its wrapper"
	}
	return ""
}

// open reports whether the role sees every row and column.
func (r *relation) open() bool {
	return r.schemaGranted && !r.rowSecurity &&
		(r.granted || len(r.columns) > 0 && !slices.ContainsFunc(r.columns, func(c column) bool { return !c.granted }))
}

// refusal says why nothing at all can be read.
func (r *relation) refusal() error {
	switch {
	case !r.schemaGranted:
		return fmt.Errorf("this role lacks USAGE on the table's schema; %s", grantAdvice)
	case !r.granted && !slices.ContainsFunc(r.columns, func(c column) bool { return c.granted && !c.physical }):
		return fmt.Errorf("this role lacks SELECT on the table; %s", grantAdvice)
	case r.rowSecurity:
		return errRowSecurity
	case r.unreplicated:
		return errUnlogged
	}
	return nil
}

// table describes the relation to the sink, after giving it a key if it has none that can be read.
func (r *relation) table(source string) *sources.Table {
	r.ensureKey()
	table := &sources.Table{Kind: sources.Postgres, Source: source, Name: r.name, Bytes: r.bytes, Rows: r.rows}
	for ancestor := r.parent; ancestor != nil; ancestor = ancestor.parent {
		table.Parent = ancestor.name
	}
	for _, c := range r.columns {
		table.Columns = append(table.Columns, sources.Column{Name: c.name, HoldsText: c.valueType.form != scalar, Key: c.key, Physical: c.physical})
	}
	return table
}

func (r *relation) ensureKey() {
	hasKey := slices.ContainsFunc(r.columns, func(c column) bool { return c.key > 0 })
	if hasKey && !slices.ContainsFunc(r.columns, func(c column) bool { return c.key > 0 && !c.granted }) {
		return
	}
	for i := range r.columns {
		r.columns[i].key = 0
	}
	place := column{name: "ctid", sql: "ctid", valueType: &valueType{form: scalar}, key: 1, granted: true, physical: true}
	switch {
	case !r.granted: // Grants on columns do not extend to ctid.
		place.name, place.sql = "row_number", "row_number() OVER ()"
	case r.kind == partitionedTable: // The same ctid occurs in each leaf.
		place.sql = "concat(tableoid::regclass, ctid)"
	}
	r.columns = append(r.columns, place)
}

// follow returns the column that answers a lookup in target. It is null unless that takes one
// probe of a primary key that the role may read.
func (r *relation) follow(lookup sources.Lookup, target *relation) column {
	null := column{valueType: &valueType{form: scalar}}
	if target == nil || target.kind != plainTable || !target.open() || target.unreplicated {
		return null
	}
	via, key, value := r.column(lookup.Via), target.column(lookup.Key), target.column(lookup.Value)
	if !via.granted || !value.granted || key.key != 1 || key.typeOID != via.typeOID {
		return null
	}
	value.sql = fmt.Sprintf("(SELECT l.%s FROM ONLY %s l WHERE l.%s = t.%s LIMIT 1)", value.sql, target.sql, key.sql, via.sql)
	return value
}

func (r *relation) column(name string) column {
	if i := slices.IndexFunc(r.columns, func(c column) bool { return c.name == name }); i >= 0 {
		return r.columns[i]
	}
	return column{}
}

// from is the part of a query that names the relation's own rows, as t.
func (r *relation) from() string {
	switch r.kind {
	case partitionedTable:
		return fmt.Sprintf("FROM %s t WHERE tableoid = ANY (%s)", r.sql, r.leafOIDs())
	case largeObjectStore:
		// An object that is denied ends the query, so the role's own come first.
		return fmt.Sprintf("FROM (SELECT oid FROM %s ORDER BY NOT pg_has_role(lomowner, 'USAGE'), lomacl IS NULL) t", r.sql)
	}
	return "FROM ONLY " + r.sql + " t"
}

func (r *relation) leafOIDs() string {
	oids := make([]string, len(r.leaves))
	for i, leaf := range r.leaves {
		oids[i] = leaf.oid
	}
	return "'{" + strings.Join(oids, ",") + "}'::oid[]"
}

// lockSQL takes the lock that keeps the relation from being rewritten. LOCK does so before the
// snapshot starts. Where it is refused, a query must do, and checkSQL then notices a rewrite.
func (r *relation) lockSQL() string {
	switch {
	case !r.granted, r.kind == materializedView:
		return "SELECT FROM ONLY " + r.sql + " LIMIT 0"
	case r.kind == partitionedTable:
		return "LOCK TABLE " + r.sql + " IN ACCESS SHARE MODE"
	}
	return "LOCK TABLE ONLY " + r.sql + " IN ACCESS SHARE MODE"
}

// checkSQL returns a row only if the name in $1 still means this relation, and the snapshot
// belongs to its present files. The row is read by [scan.open].
func (r *relation) checkSQL() string {
	const session = `SELECT pg_backend_pid(), current_setting('row_security') = 'off' AND current_setting('transaction_read_only') = 'on', `
	if r.kind == largeObjectStore {
		return session + `NULL, 0, pg_relation_size('pg_largeobject') WHERE to_regclass($1) IS NOT NULL`
	}
	intact := `c.relfilenode = pg_relation_filenode(c.oid)`
	if r.kind == partitionedTable {
		intact = fmt.Sprintf(`(SELECT count(*) FILTER (WHERE relid::oid = ANY (%s) AND relfilenode = pg_relation_filenode(relid)) = %d
			AND NOT bool_or(relkind = 'f') FROM pg_partition_tree(c.oid) JOIN pg_class ON pg_class.oid = relid)`, r.leafOIDs(), len(r.leaves))
	}
	return session + layoutSQL + `, pg_relation_size(c.oid) / current_setting('block_size')::int8,
		pg_relation_size(c.oid) + coalesce(pg_relation_size(nullif(c.reltoastrelid, 0)), 0)
		FROM pg_class c WHERE c.oid = '` + r.oid + `' AND c.oid = to_regclass($1) AND ` + intact
}
