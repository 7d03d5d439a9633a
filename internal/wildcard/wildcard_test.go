package wildcard

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		glob := rapid.StringMatching(`[aB名/*?\[]{0,6}`).Draw(t, "glob")
		name := rapid.StringMatching(`[Ab名/\[]{0,6}`).Draw(t, "name")
		pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob))
		if want := regexp.MustCompile("(?i)^" + pattern + "$").MatchString(name); Match(" "+glob, name+" ") != want {
			t.Fatalf("Match(%q, %q) should be %v", glob, name, want)
		}
	})
}
