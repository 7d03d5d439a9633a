package loose

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// admits reports whether a value can be the credential that a label of this kind announces.
func (k kind) admits(v []byte, how writing) bool {
	if how == bare && lex.Suffix(v, len(v), "key", "token", "secret", "password", "auth") > 0 && (lex.Word | lex.Dot).All(v) && lex.Upper.Any(v) {
		return false // A variable or type named for what it holds.
	}
	switch k {
	case password:
		return isPassword(v, how)
	case shortPassword:
		return isPassword(v, how) && (looksChosen(v) || isToken(v))
	case secret:
		return isToken(v) || len(v) >= 8 && looksChosen(v) && isPassword(v, how) && !isTerm(v) &&
			(how == literal || !isName(v) && !(lex.Lower|lex.Digit|lex.Hyphen).All(v))
	default:
		return isToken(v)
	}
}

// looksChosen reports whether a value mixes letters with digits or symbols, as password rules demand.
func looksChosen(v []byte) bool {
	groups := lex.Groups(v)
	return len(v) >= 6 && groups&(lex.Letter|lex.Wide) != 0 && groups&(lex.Blank|lex.Break) == 0 &&
		(groups&lex.Digit != 0 || bytes.ContainsAny(v[1:len(v)-1], "!#$%&*@^+~"))
}

// isPassword reports whether a value under a password's label is one.
func isPassword(v []byte, how writing) bool {
	groups := lex.Groups(v)
	switch {
	case len(v) > longestPassword:
		return isToken(v)
	case len(v) < shortestPassword || groups&(lex.Alnum|lex.Wide) == 0 || groups&lex.Break != 0 || isStandIn(v):
		return false
	case groups&lex.Blank != 0:
		return isPassphrase(v)
	case how != quoted && isCode(v):
		return false
	case lex.Digit.All(v):
		return how != bare || len(v) >= 6
	case looksChosen(v):
		return how != bare || !namesCredential(v) && !isTerm(v) || !lex.Word.All(v) && !isTerm(v)
	case groups&lex.Wide != 0:
		return false // A form's caption in another language.
	}
	if how == bare {
		return isScrambled(v) || isToken(v)
	}
	// Letters alone are a password unless they name one, as variables and captions do.
	return !isName(v) || !namesCredential(v) && (lex.Lower.Any(v) || !lex.Underscore.Any(v))
}

// isScrambled reports whether letters change case too often for a name, as a generated password does.
func isScrambled(v []byte) bool {
	pieces := 0
	for at := 0; at < len(v) && lex.Letter.Has(v[at]); pieces++ {
		at = lex.WordEnd(v, at)
	}
	return len(v) >= 10 && lex.Letter.All(v) && pieces*3 >= len(v) && !namesCredential(v)
}

func namesCredential(v []byte) bool {
	return lex.ContainsFold(v, "pass", "pwd", "secret", "token", "key", "cred")
}

// isPassphrase tells a few unrelated words from the captions and messages that stand under the same keys.
func isPassphrase(v []byte) bool {
	const commonWords lex.Words = " the a an your you is are was be to of for in on or and not must should enter no with from see" +
		" de la el le du que der die das "
	words := 0
	for word := range bytes.FieldsSeq(v) {
		if commonWords.Has(word) || !lex.Graphic.All(word) {
			return false
		}
		words++
	}
	isSpacedPassword := 2 <= words && words <= 4 && lex.Alnum.At(v, 0) && lex.Digit.Any(v) && lex.Upper.Any(v) &&
		(lex.Alnum|lex.Blank).Count(v)+1 >= len(v)
	isPlainWords := words >= 3 && (lex.Lower | lex.Blank | lex.Digit).All(v)
	return (isSpacedPassword || isPlainWords) && !namesCredential(v)
}

// isToken reports whether a value looks made by a machine.
func isToken(v []byte) bool {
	const shortest, shortestWithoutDigits = 10, 20
	groups := lex.Groups(v)
	switch {
	case len(v) < shortest || groups&lex.Letter == 0 || groups&(lex.Blank|lex.Break|lex.Wide|lex.Quote|lex.Comma) != 0:
		return false
	case groups&lex.Digit == 0 && (len(v) < shortestWithoutDigits || lex.Upper.Count(v)*4 < len(v) || lex.Lower.Count(v)*4 < len(v)):
		return false
	case bytes.ContainsAny(v, `()[]{}<>\`) || isStandIn(v) || isCode(v):
		return false
	case lex.Prefix(v, 0, "pk_live_", "pk_test_", "pk-lf-", "phc_", "sb_publishable_", "ssh-", "pk.ey", "age1") > 0:
		return false // Public by design.
	case lex.Prefix(v, 0, "0x", "-0x") > 0 && (len(v) == 42 || len(v) < 20):
		return false // A contract's address, or a constant.
	}
	return hasRandomPart(v) && !isCounting(v)
}

// hasRandomPart reports whether some part of a value is neither a word nor a short number.
func hasRandomPart(v []byte) bool {
	random := 0
	for at := 0; at < len(v); at++ {
		end := lex.Alnum.Skip(v, at)
		if part := v[at:end]; len(part) >= 4 && !isNumberedWord(part) {
			random += len(part)
		}
		at = end
	}
	return random >= 10 && !lex.IsJoinedWords(v) || looksChosen(v) && bytes.ContainsAny(v, "!#$&*@^") && !isEmail(v)
}

// isNumberedWord reports whether letters and digits are a name, with at most a short number after it.
func isNumberedWord(part []byte) bool {
	letters := part[:lex.Digit.SkipBack(part, len(part), 4)]
	isOneWord := lex.Upper.All(letters) || lex.Lower.All(letters[1:])
	return lex.IsCamelCase(part) || lex.Letter.All(letters) && lex.IsPronounceable(letters) && (isOneWord || lex.IsCamelCase(letters))
}

// isCounting reports whether most of a value runs up the alphabet or repeats, as made-up ones do.
func isCounting(v []byte) bool {
	steps := 0
	for i := 1; i < len(v); i++ {
		if v[i]-v[i-1] <= 1 {
			steps++
		}
	}
	return steps*3 >= len(v)*2
}
