package report

import (
	"fmt"
	"strconv"
	"strings"
)

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func joinSome(separator string, parts ...string) string {
	var joined string
	for _, part := range parts {
		if joined == "" {
			joined = part
		} else {
			joined += prefixed(separator, part)
		}
	}
	return joined
}

// enumerate writes "a, b and c", without the parts that are empty.
func enumerate(parts ...string) string {
	list := joinSome("\n", parts...)
	return strings.Replace(strings.Replace(list, "\n", ", ", max(strings.Count(list, "\n")-1, 0)), "\n", " and ", 1)
}

// some is like plural, but empty for none.
func some[N int | int64](n N, noun string) string {
	if n == 0 {
		return ""
	}
	return plural(n, noun)
}

func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		noun = stem + "ie"
	}
	return grouped(n) + " " + noun + "s"
}

// grouped writes a count with commas between the thousands.
func grouped[N int | int64](n N) string {
	if n < 1000 {
		return strconv.FormatInt(int64(n), 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }
