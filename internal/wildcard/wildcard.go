// Package wildcard matches names against the globs of a policy. Unlike a path glob, a star spans
// anything, slashes included, and there are no classes or braces.
package wildcard

import (
	"slices"
	"strings"
)

// Match reports whether the glob covers the whole name, ignoring case and surrounding space.
// A star is any run of characters and a question mark is one.
func Match(glob, name string) bool {
	g, n := fold(glob), fold(name)
	star, resume := -1, 0
	i := 0
	for j := 0; j < len(n); {
		switch {
		case i < len(g) && g[i] == '*':
			star, resume = i, j
			i++
		case i < len(g) && (g[i] == '?' || g[i] == n[j]):
			i, j = i+1, j+1
		case star >= 0:
			resume++
			i, j = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(string(g[i:]), "*") == ""
}

// Any reports whether one of the globs covers the name.
func Any(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Match(glob, name) })
}

func fold(s string) []rune { return []rune(strings.ToLower(strings.TrimSpace(s))) }
