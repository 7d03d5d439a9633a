package loose

import (
	"slices"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// passwordWord is how a language says password. The anchor is a rare part of it, in lower case,
// which one of heads comes before and one of tails after, the longest first.
type passwordWord struct {
	heads  []string
	anchor string
	tails  []string
}

var passwordWords = [...]passwordWord{
	{anchor: "pass", tails: []string{"word", "phrase", "code", "wd"}},
	{anchor: "pw", tails: []string{"d", ""}},
	// The words from here on are not English.
	{anchor: "pass", tails: []string{"wort", "wörter"}},
	{heads: []string{"mot de ", "mots de ", "palavra-", "phrase de "}, anchor: "pass", tails: []string{"e"}},
	{anchor: "mdp"},
	{heads: []string{"ken"}, anchor: "nwort"},
	{heads: []string{"wach"}, anchor: "twoord"},
	{anchor: "senha"},
	{heads: []string{"contr"}, anchor: "ase\u00f1a"},
	{heads: []string{"contr"}, anchor: "asen", tails: []string{"a", "\u0303a"}},
	{heads: []string{"contr"}, anchor: "ase\u00d1a"},
	{anchor: "clave"},
	{heads: []string{"па", "Па"}, anchor: "рол", tails: []string{"ем", "ь", "я", "ю", "и"}},
	{heads: []string{"ПА"}, anchor: "РОЛЬ"},
	{anchor: "パス", tails: []string{"ワード", "フレーズ", "コード"}},
	{anchor: "暗証番号"},
	{anchor: "密码"},
	{anchor: "密碼"},
	{anchor: "口令"},
	{anchor: "비밀", tails: []string{"번호", " 번호"}},
	{anchor: "비번"},
	{anchor: "암호"},
	{anchor: "패스워드"},
}

const englishPasswordWords = 2

func passwordAnchors() (anchors []string) {
	for _, w := range passwordWords {
		anchors = append(anchors, w.anchor)
	}
	slices.Sort(anchors)
	return slices.Compact(anchors)
}

// passwordWordAt returns the word for password whose anchor stands at an offset, or an empty span.
func passwordWordAt(text []byte, at int) (word detectors.Span, english bool) {
	first := lex.ToLower(text[at])
	for i := range passwordWords {
		w := &passwordWords[i]
		if w.anchor[0] != first || !lex.IsFold(text, at, w.anchor) {
			continue
		}
		head, tail := lex.Suffix(text, at, w.heads...), lex.Prefix(text, at+len(w.anchor), w.tails...)
		if head == 0 && w.heads != nil || tail == 0 && w.tails != nil && !slices.Contains(w.tails, "") {
			continue
		}
		word = detectors.Span{Start: at - head, End: at + len(w.anchor) + tail}
		// German builds compounds, but short words must stand alone.
		isShort := word.End-word.Start <= len("senha")
		if !lex.Letter.At(text, word.End-1) || !lex.Word.At(text, word.End) && (!isShort || !lex.Letter.At(text, word.Start-1) || lex.EndsEscape(text, word.Start)) {
			return word, i < englishPasswordWords
		}
	}
	return detectors.Span{}, false
}

// endsInForeignPassword reports whether a key's name ends in another language's word for password.
func endsInForeignPassword(name []byte) bool {
	const longest = 16
	for at := max(0, len(name)-longest); at < len(name)-2; at++ {
		if word, english := passwordWordAt(name, at); word.End == len(name) && !english {
			return true
		}
	}
	return false
}

// links are the words that put a value after its subject: "is", "set to" and their like.
const links lex.Words = " is was to as now be becomes remains reads" +
	" é era para foi ficou será fica" +
	" es por a queda sería" +
	" ist lautet war auf heißt lautete jetzt" +
	" est c'est c’est était sera en par devient" +
	" это на был будет теперь стал такой "

// linkBefore reports whether the text before an offset ends in a particle or sign that does the same.
func linkBefore(text []byte, at int) bool {
	return lex.OneOf(text, at-1, ":=|") || lex.Suffix(text, at,
		"：", "＝", "→", "->", "=>", "—", "–", " -",
		"は", "は、", "を", "が", "是", "为", "為", "成", "는", "은", "를", "을", "가", "이") > 0
}

// sentenceEndAt reports whether a sentence ends at an offset.
func sentenceEndAt(text []byte, at int) bool {
	if lex.Wide.At(text, at) {
		return lex.Prefix(text, at, "。", "！", "？") > 0
	}
	return lex.OneOf(text, at, ".!?;") && !lex.Graphic.At(text, at+1) || lineBreakAt(text, at) > 0
}

// unitAt reports whether a counter or unit follows a number, which is then a length or a period.
func unitAt(text []byte, at int) bool {
	const units lex.Words = " characters chars character bytes bits digits days hours minutes seconds times iterations rounds" +
		" caracteres caractères zeichen символов tokens users entries "
	at = skipBlanks(text, at)
	return lex.Prefix(text, at, "文字", "桁", "日", "年", "回", "件", "位", "个", "天", "次", "자", "일", "년", "회") > 0 ||
		units.Has(text[at:(lex.Letter|lex.Wide).SkipUpTo(text, at, 32)])
}
