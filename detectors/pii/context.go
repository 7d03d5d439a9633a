package pii

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
)

// label is what the words before a number say that it is.
type label uint8

const (
	noLabel label = iota
	cardLabel
	myNumberLabel
	taxLabel
	phoneLabel
	postalLabel
	// referenceLabel announces an order number or the like.
	referenceLabel
	// filler stands between a label and its number, as "no." does.
	filler
)

// certainty is how much a match's own form says.
type certainty uint8

const (
	// bare digits could be any number, so whatever touches or announces them counts against them.
	bare certainty = iota
	// likely is a form that other numbers have now and then, such as 153-0387.
	likely
	// distinct is a form that little else has, such as 470.360.117-69.
	distinct
)

// accept returns the span, unless its neighbours make it a part of something else.
func accept(text []byte, span detectors.Span, form certainty, own label) detectors.Span {
	if runsOn(text, span.End, form) {
		return detectors.Span{}
	}
	said := labelBefore(text, span.Start)
	if said != own && (continues(text, span.Start, form) || said == referenceLabel && form != distinct) {
		return detectors.Span{}
	}
	return span
}

// continues reports whether text[start:] is the tail of a longer token: a hash, a UUID, a fraction.
func continues(text []byte, start int, form certainty) bool {
	c, at := before(text, start)
	previous, _ := before(text, at)
	switch {
	case isAlnum(c):
		return !followsEscape(text, start)
	case c == '.':
		return isDigit(previous) && form != distinct
	case c == '-' && text[at] != '-':
		return isDigit(previous) // After a word, a long dash is punctuation.
	case c == '-':
		return isDigit(previous) || isUpper(previous) || isLetter(previous) && (form != distinct || wordHasDigit(text, at, before))
	case c == '_':
		return isAlnum(previous) && form != distinct
	case c == '#', c == '$', c == '¥':
		return form != distinct
	case c == ':':
		return form != distinct && (previous == ':' || isDigit(previous) && form == likely)
	}
	return false
}

// runsOn reports whether text[:end] is the head of a longer token.
func runsOn(text []byte, end int, form certainty) bool {
	c, at := after(text, end)
	next, beyond := after(text, at)
	switch {
	case isAlnum(c):
		extension := c|0x20 == 'x' && isDigit(next) || bytes.HasPrefix(text[end:], []byte("ext"))
		return form != distinct || !extension
	case c == '.' && isDigit(next):
		last, _ := after(text, beyond)
		return next != '0' || isDigit(last) // A spreadsheet turns a number into 123.0.
	case c == '-' && isAlnum(next):
		return wordHasDigit(text, at, after)
	case c == '_':
		return form != distinct && wordHasDigit(text, at, after)
	}
	return false
}

// wordHasDigit looks through the word that starts at an offset, in the direction of step.
func wordHasDigit(text []byte, at int, step func([]byte, int) (byte, int)) bool {
	for range 16 {
		var c byte
		if c, at = step(text, at); !isLetter(c) {
			return isDigit(c)
		}
	}
	return false
}

// IsReference reports whether a key or a column's name announces order numbers or the like, which
// stay as they are even if one passes a check digit by chance.
func IsReference(name []byte) bool { return labelBefore(name, len(name)) == referenceLabel }

// labelBefore reads the few words that end before text[at], on the same line.
func labelBefore(text []byte, at int) label {
	const mostWords, widestGap = 4, 6
	for range mostWords {
		c, start := before(text, at)
		for gap := 0; !isLetter(c) && c != otherLetter && c != japanese; gap++ {
			if c == postalMark {
				return postalLabel
			}
			if gap == widestGap || c == edge || isDigit(c) || isOneOf(c, "\n\r,;") {
				return noLabel
			}
			at = start
			c, start = before(text, at)
		}
		if c == japanese {
			return japaneseLabel(text[max(at-48, 0):at])
		}
		var buffer [16]byte
		var word []byte
		word, at = wordBefore(&buffer, text, at)
		if said := wordLabel(word); said != filler {
			return said
		}
	}
	return noLabel
}

// wordBefore returns a word, or the last hump of one in camel case, in lower case. A letter
// outside ASCII becomes a question mark.
func wordBefore(buffer *[16]byte, text []byte, end int) (word []byte, start int) {
	free, sawLower := len(buffer), false
	for free > 0 {
		c, at := before(text, end)
		if !isLetter(c) && c != otherLetter || !isUpper(c) && !sawLower && free < len(buffer) {
			break
		}
		free, end = free-1, at
		buffer[free] = c | 0x20
		if c == otherLetter {
			buffer[free] = '?'
		}
		if isUpper(c) && sawLower {
			break
		}
		sawLower = sawLower || !isUpper(c)
	}
	return buffer[free:], end
}

func wordLabel(word []byte) label {
	switch string(word) {
	case "card", "cards", "cc", "pan", "visa", "mastercard", "maestro", "amex", "cart?o", "cartao":
		return cardLabel
	case "mynumber", "my", "individual":
		return myNumberLabel
	case "cpf", "cnpj":
		return taxLabel
	case "tel", "phone", "phones", "telephone", "mobile", "cellphone", "fax", "whatsapp", "telefone", "fone", "celular", "cel", "fixo":
		return phoneLabel
	case "postal", "postcode", "zip", "zipcode", "japan":
		return postalLabel
	case "order", "orders", "ord", "invoice", "inv", "po", "tracking", "shipment", "parcel", "serial", "sku", "part", "batch", "lot",
		"isbn", "ieee", "iso", "rfc", "ean", "upc", "gtin", "barcode", "ticket", "issue", "build", "commit", "version", "job", "run", "trace", "span",
		"timestamp", "ts", "epoch", "seq", "offset", "size", "bytes", "inode", "nonce", "seed", "checksum", "amount", "total",
		"lines", "page", "pages", "pp", "port", "ports", "range", "model",
		"pedido", "protocolo", "lote", "fatura", "rastreio":
		return referenceLabel
	case "number", "num", "no", "nr", "n", "n?", "n?mero", "numero", "id", "code", "is", "was", "?", "de", "do":
		return filler
	}
	return noLabel
}

// japaneseLabel takes the label that stands last in a phrase.
func japaneseLabel(phrase []byte) (found label) {
	if stop := bytes.LastIndexFunc(phrase, endsPhrase); stop >= 0 {
		phrase = phrase[stop:]
	}
	last := -1
	for said, words := range [...]string{
		cardLabel:      "カード クレカ",
		myNumberLabel:  "マイナンバ 個人番号",
		phoneLabel:     "電話 携帯 連絡先 ファックス",
		postalLabel:    "郵便 住所",
		referenceLabel: "注文番号 注文コード 受注番号 発注番号 伝票番号 追跡番号 請求書番号 管理番号 受付番号 製造番号 型番 品番",
	} {
		for word := range strings.FieldsSeq(words) {
			if at := bytes.LastIndex(phrase, []byte(word)); at > last {
				last, found = at, label(said)
			}
		}
	}
	return found
}

func endsPhrase(r rune) bool {
	return r == '\n' || r == '、' || r == '。' || r == ',' || unicode.IsDigit(r)
}

// amidJapanese reports whether kana or kanji stand within a few characters of the span.
func amidJapanese(text []byte, span detectors.Span) bool {
	const reach = 4 * utf8.UTFMax
	isJapanese := func(r rune) bool { return fold(r, 1) == japanese }
	return bytes.ContainsFunc(text[max(span.Start-reach, 0):min(span.End+reach, len(text))], isJapanese)
}
