package postgres

import (
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

// None of these queries locks a user's table, so none can wait for a migration.
const (
	// userRelations leaves out what initdb made, by OID, so that no schema is judged by its name.
	userRelations = `c.oid >= 16384 AND c.relkind IN ('r', 'm', 'p', 'v', 'f', 'c') AND c.relpersistence <> 't'`
	// layoutSQL changes whenever the columns of the relation c do.
	layoutSQL = `ARRAY(SELECT (attname, atttypid) FROM pg_attribute
		WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)`

	relationsSQL = `SELECT c.oid, n.nspname, c.relname, c.relkind, i.inhparent, ` + layoutSQL + `,
		(c.relpages::int8 + coalesce(t.relpages, 0)) * current_setting('block_size')::int8, greatest(c.reltuples, 0)::int8,
		c.relam = 2, c.relispopulated, c.relpersistence = 'u' AND pg_is_in_recovery(),
		has_schema_privilege(n.oid, 'USAGE'), has_table_privilege(c.oid, 'SELECT'), row_security_active(c.oid)
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_class t ON t.oid = c.reltoastrelid
		LEFT JOIN pg_inherits i ON i.inhrelid = c.oid AND c.relispartition
	WHERE ` + userRelations + ` ORDER BY n.nspname, c.relname`

	columnsSQL = `SELECT c.oid, a.attname, a.atttypid, array_position(k.conkey, a.attnum), has_column_privilege(c.oid, a.attnum, 'SELECT')
	FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
	WHERE ` + userRelations + ` ORDER BY c.oid, a.attnum`

	databaseSQL = `SELECT array_to_string(others[:20], ', '), cardinality(others) - 20,
		(SELECT count(*) FROM pg_largeobject_metadata), has_table_privilege('pg_largeobject', 'SELECT')
	FROM (SELECT ARRAY(SELECT datname FROM pg_database
		WHERE datallowconn AND NOT datistemplate AND datname <> current_database() ORDER BY 1) AS others) d`
)

// catalog is the content of a database at one moment.
type catalog struct {
	relations      []*relation
	byName         map[string]*relation
	otherDatabases string
}

func readCatalog(c *conn, lockWait time.Duration) (*catalog, error) {
	c.begin(lockWait)
	var results [4][][]string
	for i, sql := range []string{relationsSQL, columnsSQL, typesSQL, databaseSQL} {
		var err error
		if results[i], err = c.query(sql); err != nil {
			return nil, err
		}
	}
	relations, columns, database := results[0], results[1], results[3][0]

	found := &catalog{otherDatabases: c.charset.name(database[0])}
	if more := number(database[1]); more > 0 {
		found.otherDatabases += " and " + database[1] + " more"
	}
	byOID := map[string]*relation{}
	for _, row := range relations {
		rel := parseRelation(row, c.charset)
		rel.splittable = rel.splittable && c.version >= 14 // Before, each range would cost a full scan.
		byOID[rel.oid] = rel
		if rel.kind != compositeType {
			found.relations = append(found.relations, rel)
		}
	}
	for _, row := range relations {
		byOID[row[0]].parent = byOID[row[4]]
	}
	for _, row := range columns {
		rel := byOID[row[0]]
		rel.columns = append(rel.columns, column{
			name: c.charset.name(row[1]), sql: quote(row[1]), typeOID: row[2], key: int(number(row[3])), granted: row[4] == "t",
		})
	}
	types := newTypes(results[2], byOID)
	for _, rel := range found.relations {
		for i := range rel.columns {
			rel.columns[i].valueType = types.resolve(rel.columns[i].typeOID)
		}
	}
	if count := number(database[2]); count > 0 {
		found.relations = append(found.relations, largeObjects(count, database[3] == "t"))
	}
	found.index(c.charset)
	return found, nil
}

func parseRelation(row []string, charset charset) *relation {
	rel := &relation{
		identity: identity{oid: row[0], name: charset.name(row[2])},
		sql:      quote(row[1], row[2]), kind: relationKind(row[3][0]), layout: row[5],
		bytes: number(row[6]), rows: number(row[7]),
		unpopulated: row[9] == "f", unreplicated: row[10] == "t",
		schemaGranted: row[11] == "t", granted: row[12] == "t", rowSecurity: row[13] == "t",
	}
	rel.splittable = row[8] == "t" && rel.granted
	if row[1] != "public" {
		rel.name = charset.name(row[1]) + "." + rel.name
	}
	return rel
}

// index fills byName, after quoting the names that read the same, such as those of "a.b" and a.b.
func (c *catalog) index(charset charset) {
	c.byName = map[string]*relation{}
	uses := map[string]int{}
	for _, rel := range c.relations {
		uses[rel.name]++
	}
	for _, rel := range c.relations {
		if uses[rel.name] > 1 {
			rel.name = charset.name(rel.sql)
		}
		c.byName[rel.name] = rel
	}
}

// unseen returns what is left to account for. Partitions stand for their parent, except those
// that the role may read only through it: these become one relation under the parent's name.
func (c *catalog) unseen(seen map[identity]bool) []*relation {
	hasForeignLeaf := map[*relation]bool{}
	for _, rel := range c.relations {
		for ancestor := rel.parent; ancestor != nil && rel.kind == foreignTable; ancestor = ancestor.parent {
			hasForeignLeaf[ancestor] = true
		}
	}
	var left []*relation
	for _, rel := range c.relations {
		if rel.kind == partitionedTable || seen[rel.identity] {
			continue
		}
		var door *relation
		for ancestor := rel.parent; ancestor != nil && !rel.open() && !rel.unreplicated; ancestor = ancestor.parent {
			if ancestor.open() && !hasForeignLeaf[ancestor] {
				door = ancestor
			}
		}
		if door == nil {
			left = append(left, rel)
			continue
		}
		if len(door.leaves) == 0 {
			left = append(left, door)
		}
		door.leaves = append(door.leaves, rel.identity)
		door.bytes += rel.bytes
	}
	return left
}

func (c *catalog) hasTables() bool {
	return slices.ContainsFunc(c.relations, func(rel *relation) bool {
		return rel.kind != partitionedTable && rel.skipReason() == ""
	})
}

func (c *catalog) hasLossyColumns() bool {
	return slices.ContainsFunc(c.relations, func(rel *relation) bool {
		return slices.ContainsFunc(rel.columns, func(col column) bool { return col.valueType.form == lexemes })
	})
}

func quote(parts ...string) string { return pgx.Identifier(parts).Sanitize() }

// number reads an integer from the server. Null is 0.
func number(text string) int64 {
	value, _ := strconv.ParseInt(text, 10, 64)
	return value
}
