package report

import (
	"fmt"
	"strconv"
	"strings"
)

// MergeError says which of the reports given to [Merge] does not belong, counting from 0.
type MergeError struct {
	Index   int
	Problem string
}

func (e *MergeError) Error() string { return e.Problem }

// Merge joins the shards of one scan into the report that a single scan would have made. Where a
// shard is missing, the result is incomplete. A lone report that is no shard comes back as it is.
// It needs at least one report, and its error is a [*MergeError].
func Merge(shards ...*Report) (*Report, error) {
	if len(shards) == 1 && shards[0].Shard.Count == 0 {
		return shards[0], nil
	}
	given := map[int]bool{}
	for i, shard := range shards {
		if problem := misfit(shard, shards[0], given); problem != "" {
			return nil, &MergeError{i, problem}
		}
		given[shard.Shard.Index] = true
	}

	merged := *shards[0]
	merged.Shard, merged.Findings, merged.Notes = Shard{}, nil, nil
	if merged.Baseline != nil {
		merged.Baseline = &Baseline{Name: merged.Baseline.Name, Size: merged.Baseline.Size, Unchecked: merged.Baseline.Size}
	}
	for _, shard := range shards {
		merged.Findings = append(merged.Findings, shard.Findings...)
		merged.Notes = append(merged.Notes, shard.Notes...)
		if shard.Baseline != nil {
			merged.Baseline.Gone = append(merged.Baseline.Gone, shard.Baseline.Gone...)
			checked := shard.Baseline.Size - shard.Baseline.Unchecked
			merged.Baseline.Unchecked = max(merged.Baseline.Unchecked-checked, 0)
		}
	}
	merged.Coverage = mergeCoverage(shards, missingShards(given, shards[0].Shard.Count))
	merged.sort()
	return &merged, nil
}

func misfit(shard, first *Report, given map[int]bool) string {
	switch {
	case shard.Shard.Count == 0:
		return "it is a whole report, and only the shards of one scan can be merged; render it alone"
	case shard.KeyID != first.KeyID:
		return "it was made under another key than the first report; give every shard the same MEMSWEEP_KEY"
	case shard.Shard.Count != first.Shard.Count || shard.Shard.Scan != first.Shard.Scan || (shard.Baseline == nil) != (first.Baseline == nil):
		return "it is a shard of another scan than the first report; give every shard the same sources, flags and configuration"
	case given[shard.Shard.Index]:
		return fmt.Sprintf("shard %d/%d is given twice; name each shard once", shard.Shard.Index, shard.Shard.Count)
	}
	return ""
}

// missingShards returns a reason that names them, or nothing.
func missingShards(given map[int]bool, count int) Text {
	var missing []string
	for index := 1; index <= count; index++ {
		if !given[index] {
			missing = append(missing, strconv.Itoa(index)+"/"+strconv.Itoa(count))
		}
	}
	const named = 10
	switch list := strings.Join(first(missing, named), ", "); {
	case missing == nil:
		return Text{}
	case len(missing) == 1:
		return Text{"shard " + list + " is missing; run it and render again"}
	case len(missing) > named:
		return Text{fmt.Sprintf("shards %s and %d more are missing; run them and render again", list, len(missing)-named)}
	default:
		return Text{"shards " + list + " are missing; run them and render again"}
	}
}

func mergeCoverage(shards []*Report, missing Text) []Coverage {
	type entry struct {
		place
		status Status
		reason Text
	}
	var merged, elsewhere []Coverage
	accounted, kept := map[place]bool{}, map[entry]int{}
	for _, shard := range shards {
		own := map[entry]int{}
		for _, c := range shard.Coverage {
			if c.OtherShard {
				elsewhere = append(elsewhere, c)
				continue
			}
			// One shard reads a table, but every shard reports what none can or should read.
			e := entry{c.place(), c.Status, c.Reason}
			if own[e]++; c.Status == Read || own[e] > kept[e] {
				merged, kept[e], accounted[e.place] = append(merged, c), own[e], true
			}
		}
	}
	for _, c := range elsewhere {
		if !accounted[c.place()] {
			accounted[c.place()] = true
			reason := Text{"no shard read it, since its own shard did not see it; scan again"}
			if !missing.IsZero() {
				reason = Text{"none of the given shards read it"}
			}
			merged = append(merged, Coverage{Source: c.Source, Table: c.Table, Store: c.Store, Status: Failed, Reason: reason})
		}
	}
	if !missing.IsZero() {
		merged = append(merged, Coverage{Status: Failed, Reason: missing})
	}
	return merged
}
