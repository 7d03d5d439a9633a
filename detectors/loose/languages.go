package loose

import (
	"slices"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// subject is a word that a sentence gives a credential for. The anchor is a rare part of it, in
// lower case, which one of heads comes before and one of tails after, the longest first.
type subject struct {
	heads  []string
	anchor string
	tails  []string
	// unless are the endings that make it another word.
	unless []string
	// kind is password where it is not set.
	kind    kind
	english bool
}

var subjects = [...]subject{
	{anchor: "pass", tails: []string{"word", "phrase", "code", "wd"}, english: true},
	{anchor: "pw", tails: []string{"d", ""}, kind: shortPassword, english: true},
	{anchor: "cred", tails: []string{"entials", "s"}, kind: secret, english: true},
	{heads: []string{"require"}, anchor: "pass"},
	{anchor: "pass", tails: []string{"wort", "wörter"}},
	{heads: []string{"mot de ", "mots de ", "palavra-", "phrase de "}, anchor: "pass", tails: []string{"e"}},
	{anchor: "mdp", kind: shortPassword},
	{heads: []string{"ken"}, anchor: "nwort"},
	{heads: []string{"wach"}, anchor: "twoord"},
	{anchor: "senha"},
	{heads: []string{"contr"}, anchor: "aseña"},
	{heads: []string{"contr"}, anchor: "aseÑa"},
	{heads: []string{"contr"}, anchor: "asen", tails: []string{"a", "\u0303a"}},
	{anchor: "clave", kind: shortPassword}, // It is also any other key.
	{heads: []string{"па", "Па"}, anchor: "рол", tails: []string{"ем", "ь", "я", "ю", "и"}},
	{heads: []string{"ПА"}, anchor: "РОЛЬ"},
	{anchor: "パス", tails: []string{"ワード", "フレーズ", "コード"}},
	{anchor: "暗証番号"},
	{anchor: "密码", unless: []string{"学"}},
	{anchor: "密碼", unless: []string{"學"}},
	{anchor: "口令"},
	{anchor: "비밀", tails: []string{"번호", " 번호"}},
	{anchor: "비번"},
	{anchor: "암호", unless: []string{"화", "학"}},
	{anchor: "패스워드"},

	{heads: []string{"api", "api ", "アクセス", "シークレット"}, anchor: "キー", kind: token},
	{anchor: "トークン", kind: token},
	{anchor: "密钥", kind: token},
	{anchor: "令牌", kind: token},
	{anchor: "토큰", kind: token},
}

// subjectAnchors returns the anchors of the words for tokens, or of all the others.
func subjectAnchors(tokens bool) (anchors []string) {
	for _, s := range subjects {
		if tokens == (s.kind == token) {
			anchors = append(anchors, s.anchor)
		}
	}
	slices.Sort(anchors)
	return slices.Compact(anchors)
}

// subjectAt returns the subject whose anchor stands at an offset, or nil.
func subjectAt(text []byte, at int) (*subject, detectors.Span) {
	first := lex.ToLower(text[at])
	for i := range subjects {
		s := &subjects[i]
		if s.anchor[0] != first || !lex.IsFold(text, at, s.anchor) {
			continue
		}
		head, tail := lex.Suffix(text, at, s.heads...), lex.Prefix(text, at+len(s.anchor), s.tails...)
		word := detectors.Span{Start: at - head, End: at + len(s.anchor) + tail}
		lacksHead, lacksTail := head == 0 && s.heads != nil, tail == 0 && s.tails != nil && !slices.Contains(s.tails, "")
		if lacksHead || lacksTail || lex.Prefix(text, word.End, s.unless...) > 0 {
			continue
		}
		// German builds compounds, but short words must stand alone, since base64 has them by chance.
		isShort := word.End-word.Start <= len("senha")
		startsWell := !isShort || !lex.Base64.At(text, word.Start-1) && !lex.Base64.At(text, word.End) || lex.EndsEscape(text, word.Start)
		if !lex.Letter.At(text, word.End-1) || startsWell && !lex.Word.At(text, word.End) {
			return s, word
		}
	}
	return nil, detectors.Span{}
}

// foreignPasswordSuffix returns the size of another language's word for password that ends a key's name.
func foreignPasswordSuffix(name []byte) int {
	return lex.Suffix(name, len(name), "senha", "contraseña", "contrasena", "kennwort", "wachtwoord", "mot_de_passe", "mot de passe",
		"motdepasse", "пароль", "Пароль", "パスワード", "暗証番号", "密码", "密碼", "口令", "비밀번호", "패스워드")
}

// otherThings are the words after a subject that make the sentence about something else.
const otherThings lex.Words = " id fingerprint hash name policy manager length hint field prompt file "

// englishLinks and links are the words that put a value after its subject: "is", "set to" and their like.
const englishLinks lex.Words = " is was to as now be becomes remains reads "

const links = englishLinks +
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
