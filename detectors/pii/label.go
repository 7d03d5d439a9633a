package pii

import (
	"bytes"
	"strings"
	"unicode/utf8"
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

// IsReference reports whether a key or a column's name announces order numbers or the like, which
// stay as they are even if one passes a check digit by chance.
func IsReference(name []byte) bool { return labelBefore(name, len(name)) == referenceLabel }

// labelBefore reads the few words that end before text[at], on the same line.
func labelBefore(text []byte, at int) label {
	const mostWords, widestGap = 4, 6
	isKey := false
	for range mostWords {
		c, start := before(text, at)
		for gap, colon := 0, false; !isLetter(c) && c != otherLetter && c != japanese; {
			if c == postalMark {
				return postalLabel
			}
			if c != '\\' { // An escape does not widen the gap.
				gap++
			}
			if gap > widestGap || c == edge || isDigit(c) || isOneOf(c, "\n\r,;") {
				return noLabel
			}
			colon, isKey = colon || c == ':', isKey || colon && c == '"'
			at = start
			c, start = before(text, at)
		}
		var said label
		if c == japanese {
			said = japaneseLabel(phraseBefore(text, at))
		} else {
			var buffer [16]byte
			var word []byte
			word, at = wordBefore(&buffer, text, at)
			said = wordLabel(word)
		}
		if said == referenceLabel && isKey {
			return noLabel // Raw JSON must give all that its values give on their own.
		}
		if said != filler {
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

// phraseBefore returns the last few characters of the phrase that ends at an offset.
func phraseBefore(text []byte, end int) []byte {
	start := end
	for room := 48; room > 0; {
		c, previous := before(text, start)
		if char := string(text[previous:start]); c == edge || isDigit(c) || isOneOf(c, "\n\",") && text[previous] < utf8.RuneSelf || char == "、" || char == "。" {
			break
		}
		room, start = room-unescapedLength(text[previous:start]), previous
	}
	return text[start:end]
}

func unescapedLength(text []byte) int { return len(text) - bytes.Count(text, []byte(`\`)) }
