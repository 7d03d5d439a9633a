package detectors

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxRegexAnchors bounds the alternatives taken from a character class.
const maxRegexAnchors = 256

// RegexRule makes a rule of a user's pattern, whose samples show nothing of the match.
//
// The pattern runs only where the text holds a literal that every match needs: on that line or, if
// the pattern can span lines, once on the text.
func RegexRule(name, regex string, tier Tier) (Rule, error) {
	pattern, err := CompileRegex(regex)
	if err != nil {
		return Rule{}, err
	}
	tree, _ := syntax.Parse(regex, syntax.Perl) // It compiled.
	anchors := requiredLiterals(tree)
	if len(anchors) == 0 {
		return Rule{}, errors.New("the regex can match the empty string; make it require at least one character")
	}
	withinLine := !spansLines(tree)
	check := func(dst []Match, text []byte, at int) ([]Match, int) {
		window := Span{0, len(text)}
		if withinLine {
			window.Start = bytes.LastIndexByte(text[:at], '\n') + 1
			if length := bytes.IndexByte(text[at:], '\n'); length >= 0 {
				window.End = at + length
			}
		}
		for _, found := range pattern.FindAllIndex(window.Of(text), -1) {
			dst = append(dst, Match{Span: Span{window.Start + found[0], window.Start + found[1]}})
		}
		return dst, window.End
	}
	return Rule{
		Name:   name,
		Title:  "Custom pattern",
		Tier:   tier,
		Revoke: "Revoke it where it was issued.",
		Probes: []Probe{{Anchors: anchors, IgnoreCase: true, Check: check}},
	}, nil
}

// CompileRegex compiles a user's pattern. Its error does not quote the pattern, which may spell out a secret.
func CompileRegex(regex string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(regex)
	if cause, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("the regex is not valid RE2 syntax: %s", cause.Code)
	}
	return pattern, err
}

// requiredLiterals returns literals of which every match holds one, up to the case of ASCII
// letters. It returns none if the pattern can match the empty string.
func requiredLiterals(tree *syntax.Regexp) (literals []string) {
	switch tree.Op {
	case syntax.OpLiteral:
		return literalAnchors(tree.Rune, tree.Flags&syntax.FoldCase != 0)
	case syntax.OpCharClass:
		return leadingBytes(tree.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return leadingBytes([]rune{0, unicode.MaxRune})
	case syntax.OpCapture, syntax.OpPlus:
		return requiredLiterals(tree.Sub[0])
	case syntax.OpRepeat:
		if tree.Min > 0 {
			return requiredLiterals(tree.Sub[0])
		}
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if own := requiredLiterals(part); selectivity(own) > selectivity(literals) {
				literals = own
			}
		}
	case syntax.OpAlternate:
		for _, branch := range tree.Sub {
			own := requiredLiterals(branch)
			if len(own) == 0 {
				return nil
			}
			literals = append(literals, own...)
		}
	}
	return literals
}

// selectivity prefers long literals, then few.
func selectivity(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	shortest := len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
	return (shortest+1)*maxRegexAnchors - min(len(literals), maxRegexAnchors)
}

// literalAnchors spells out the start of a literal in the cases that the engine does not fold
// itself: those outside ASCII, such as the Kelvin sign for k.
func literalAnchors(runes []rune, foldCase bool) []string {
	if slices.Contains(runes, utf8.RuneError) {
		return leadingBytes([]rune{0, unicode.MaxRune}) // It matches any invalid byte.
	}
	if !foldCase {
		return []string{string(runes)}
	}
	anchors := []string{""}
	for _, r := range runes[:min(len(runes), windowSize)] {
		stems := anchors
		anchors = nil
		for _, stem := range stems {
			anchors = append(anchors, stem+string(r))
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				if max(r, other) >= utf8.RuneSelf {
					anchors = append(anchors, stem+string(other))
				}
			}
		}
	}
	return anchors
}

// leadingBytes returns the bytes that can start a character of the ranges, given as pairs.
func leadingBytes(ranges []rune) (anchors []string) {
	var leads [256]bool
	for pair := range slices.Chunk(ranges, 2) {
		first, last := int(string(pair[0])[0]), int(string(pair[1])[0])
		if pair[0] <= utf8.RuneError && utf8.RuneError <= pair[1] {
			first, last = min(first, utf8.RuneSelf), 0xff
		}
		for c := first; c <= last; c++ {
			leads[c] = true
		}
	}
	for c, leading := range leads {
		if leading {
			anchors = append(anchors, string([]byte{byte(c)}))
		}
	}
	return anchors
}

// spansLines reports whether a match can hold a line break or depends on where the text ends.
func spansLines(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
		return true
	case syntax.OpLiteral:
		return slices.Contains(tree.Rune, '\n')
	case syntax.OpCharClass:
		for pair := range slices.Chunk(tree.Rune, 2) {
			if pair[0] <= '\n' && '\n' <= pair[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(tree.Sub, spansLines)
}
