package postgres

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// typesSQL gives each type's OID, name, kind, whether it is built in and of a category without
// text, its base type, its element type and delimiter, and its relation.
const typesSQL = `SELECT t.oid, t.typname, t.typtype, t.oid < 16384 AND t.typcategory IN ('B', 'D', 'G', 'I', 'N', 'R', 'T', 'V'),
	t.typbasetype, e.oid, e.typdelim, t.typrelid
	FROM pg_type t LEFT JOIN pg_type e ON e.oid = t.typelem AND t.typcategory = 'A'`

// textlessTypes are the other base types, built in or from extensions, that cannot hold text.
const textlessTypes = "uuid macaddr macaddr8 pg_lsn tid xid xid8 cid txid_snapshot pg_snapshot vector halfvec sparsevec cube geometry geography"

// form says how the values of a type are handed over. What is not known to be otherwise is text.
type form uint8

const (
	text form = iota
	scalar
	bytea
	json
	xml
	lexemes
	array
	composite
	hstore
)

// valueType is a type with its domains resolved.
type valueType struct {
	form form
	// element and delimiter belong to an array, fields to a composite.
	element   *valueType
	delimiter byte
	fields    []field
}

type field struct {
	name      string
	valueType *valueType
}

// wireFormat is text for all but bytea: every type has a text form, and none has length words.
func (t *valueType) wireFormat() int16 {
	if t.form == bytea {
		return pgtype.BinaryFormatCode
	}
	return pgtype.TextFormatCode
}

type types struct {
	rows      map[string][]string
	relations map[string]*relation
	resolved  map[string]*valueType
}

func newTypes(rows [][]string, relations map[string]*relation) *types {
	t := &types{rows: map[string][]string{}, relations: relations, resolved: map[string]*valueType{}}
	for _, row := range rows {
		t.rows[row[0]] = row
	}
	return t
}

func (t *types) resolve(oid string) *valueType {
	if t.resolved[oid] == nil {
		t.resolved[oid] = t.classify(t.rows[oid])
	}
	return t.resolved[oid]
}

func (t *types) classify(row []string) *valueType {
	name, kind, textless, base, element, delimiter, rel := row[1], row[2], row[3], row[4], row[5], row[6], t.relations[row[7]]
	switch {
	case kind == "d":
		return t.resolve(base)
	case textless == "t":
		return &valueType{form: scalar}
	case element != "" && t.resolve(element).form == scalar:
		return t.resolve(element)
	case element != "":
		return &valueType{form: array, element: t.resolve(element), delimiter: delimiter[0]}
	case rel != nil:
		return t.compose(rel)
	case kind != "b": // Only a superuser can name a base type, but anyone an enum.
		return &valueType{form: text}
	case slices.Contains(strings.Fields(textlessTypes), name):
		return &valueType{form: scalar}
	}
	forms := map[string]form{"bytea": bytea, "json": json, "jsonb": json, "xml": xml, "tsvector": lexemes, "hstore": hstore}
	return &valueType{form: forms[name]}
}

func (t *types) compose(rel *relation) *valueType {
	composed := &valueType{form: scalar}
	for _, c := range rel.columns {
		member := t.resolve(c.typeOID)
		composed.fields = append(composed.fields, field{c.name, member})
		if member.form != scalar {
			composed.form = composite
		}
	}
	return composed
}
