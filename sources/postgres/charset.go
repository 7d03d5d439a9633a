package postgres

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

// charset says how the server's text becomes UTF-8. The server is never asked to convert, because
// one byte that it cannot map would end the query.
type charset struct {
	clientEncoding string
	// from is nil for UTF-8, SQL_ASCII and the few encodings that are scanned as they are.
	from encoding.Encoding
}

func charsetOf(serverEncoding string) charset {
	if serverEncoding == "UTF8" {
		return charset{clientEncoding: "UTF8"}
	}
	label := strings.NewReplacer(
		"LATIN7", "iso-8859-13", "LATIN8", "iso-8859-14", "LATIN9", "iso-8859-15", "LATIN10", "iso-8859-16",
		"WIN866", "ibm866", "WIN", "windows-", "KOI8", "koi8-", "EUC_CN", "gbk", "EUC_JIS_2004", "euc-jp", "_", "-",
	).Replace(serverEncoding)
	from, _ := htmlindex.Get(label)
	return charset{clientEncoding: "SQL_ASCII", from: from}
}

func (c charset) decoder() transform.Transformer {
	if c.from == nil {
		return nil
	}
	return c.from.NewDecoder()
}

// name converts a name from the catalog for display.
func (c charset) name(raw string) string {
	if c.from == nil {
		return raw
	}
	name, _ := c.from.NewDecoder().String(raw) // Decoders replace what they cannot map.
	return name
}
