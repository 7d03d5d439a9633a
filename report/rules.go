package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/memsweep/memsweep/detectors"
)

// WriteRules lists rules by tier. The format is "json", "markdown" or else a terminal's table.
func WriteRules(w io.Writer, format string, masker Masker, rules []detectors.Rule) error {
	type entry struct {
		*Detector
		tier detectors.Tier
	}
	entries := make([]entry, len(rules))
	for i := range rules {
		entries[i] = entry{NewDetector(masker, &rules[i]), rules[i].Tier}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return tierRank(a.tier) - tierRank(b.tier) })

	out := bufio.NewWriter(w)
	switch format {
	case "json":
		writeList(out, fmt.Sprintf("{\n  \"schema_version\": %d,\n  \"detectors\": ", SchemaVersion), entries, func(j jsonText, e entry) jsonText {
			return appendDetector(j, e.Detector).quote(`,"tier":`, string(e.tier)).raw("}")
		})
		fmt.Fprint(out, "\n}\n")
	case "markdown":
		fmt.Fprint(out, "# Detectors\n\nThis page is the output of `scan-secrets detectors -f markdown`. The guard rejects what a `write-path` detector finds;\n",
			"a `loose` one gives a lead, and a `pii` one runs only with `--pii`.\n")
		markdownTable(out, []string{"Detector", "Tier", "Finds", "Revoke"}, entries, len(entries), func(e entry) []string {
			revoke := markdownProse(e.Revoke.masked)
			if page := e.revocationPage(); page != "" {
				revoke = "<" + page + ">"
			}
			return []string{markdownCode(e.Name.masked), string(e.tier), markdownProse(e.Title.masked), revoke}
		})
	default:
		var rows [][]string
		for _, e := range entries {
			rows = append(rows, []string{e.Name.masked, string(e.tier), e.Title.masked, e.Revoke.masked})
		}
		writeGrid(out, []string{"DETECTOR", "TIER", "FINDS", "REVOKE"}, rows)
	}
	return out.Flush()
}
