// Package plan turns a report into the MCP tool calls that resolve it. It changes nothing itself.
package plan

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// Options say what a plan covers.
type Options struct {
	// Inspector must look for loose leads too.
	Inspector *inspect.Inspector
	// WritePathOnly leaves a memory alone if it holds only loose leads.
	WritePathOnly bool
	// Sources hold the memories' text. With none, every memory is forgotten.
	Sources []sources.Source
}

// Plan resolves a report.
type Plan struct {
	// Calls holds one call for each live memory.
	Calls []Call
	// Advice says what the calls cannot do, the most urgent first.
	Advice []string
}

// Call is the params object of an MCP tools/call request.
type Call struct {
	Name      string    `json:"name"`
	Arguments Arguments `json:"arguments"`
	Meta      Meta      `json:"_meta"`
}

// Arguments are those of forget (the first two) or of remember (the rest).
type Arguments struct {
	MemoryID string `json:"memory_id,omitzero"`
	Reason   string `json:"reason,omitzero"`

	Content  string `json:"content,omitzero"`
	Kind     string `json:"kind,omitzero"`
	Scope    string `json:"scope,omitzero"`
	Verbatim string `json:"verbatim,omitzero"`
	Links    []Link `json:"links,omitzero"`
}

// Link ties a new memory to the one that it replaces.
type Link struct {
	Type string `json:"type"`
	Dst  string `json:"dst"`
}

// Meta tells a script which server a call is for, where a report covers several stores.
type Meta struct {
	Source string `json:"memsweep/source"`
}

// memory is a live memory of the reference store that holds a credential.
type memory struct {
	id        string
	origin    *report.Origin
	detectors []string
}

// Make plans the resolution of a report. An error says that a source could not be used: to forget
// what could have been kept would lose it, so there is no partial plan.
func Make(ctx context.Context, rep *report.Report, options Options) (*Plan, error) {
	advice := newAdvice()
	memories := triage(rep, options.WritePathOnly, advice)
	plan := &Plan{}
	var rows *rows
	if len(options.Sources) > 0 {
		if err := checkDetectors(memories, options.Inspector); err != nil {
			return nil, err
		}
		var err error
		if rows, err = readRows(ctx, rep, memories, options); err != nil {
			return nil, err
		}
	}
	for _, m := range memories {
		call := m.forget()
		if rows != nil {
			switch r := rows.of(m); {
			case r == nil:
				advice.notFound++
			case !r.live:
				advice.resolved++
				continue
			case r.replacement == nil:
				advice.notCleaned++
			default:
				call.Name, call.Arguments = "remember", *r.replacement
			}
		}
		plan.Calls = append(plan.Calls, call)
	}
	plan.Advice = advice.lines(rep, plan.Calls, rows != nil)
	return plan, nil
}

// Write prints the calls as JSON Lines.
func (p *Plan) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	for i := range p.Calls {
		if err := json.MarshalWrite(out, &p.Calls[i]); err != nil {
			return err
		}
		_ = out.WriteByte('\n') // Flush reports the error.
	}
	return out.Flush()
}

func (m *memory) forget() Call {
	return Call{
		Name:      "forget",
		Arguments: Arguments{MemoryID: m.id, Reason: "It holds a credential (" + strings.Join(m.detectors, ", ") + ")."},
		Meta:      Meta{m.origin.Source.String()},
	}
}

// triage returns the memories that a call can resolve, and files every other finding under its advice.
func triage(rep *report.Report, writePathOnly bool, advice *advice) (memories []*memory) {
	type key struct {
		origin report.Origin
		id     string
	}
	remedies, exported := newRemedies(rep), exportedIDs(rep)
	seen := map[key]*memory{}
	for _, f := range rep.Findings {
		if f.Tier == detectors.PII || writePathOnly && f.Tier != detectors.WritePath {
			continue
		}
		if f.Baselined {
			advice.accepted++
			continue
		}
		advice.rotate(f)
		id, remedy := f.MemoryID.String(), remedies.of(f.Origin)
		switch {
		// Only folding gives an unknown store's finding this state.
		case f.Origin.Store == "" && f.State == report.History:
			remedy = "a full-text index keeps the text of a row that is gone; delete the entry, or refill the index"
		case remedy != "":
		case f.State != report.Live:
			advice.invalidated++
			continue
		case id == "" || strings.Contains(id, "…"):
			remedy = "the id is missing or holds a secret, so no call can name it; find the record by its scope and field"
		case f.Origin.Table.IsZero() && exported[id]:
			remedy = "this is an export of a store that the plan covers; delete it, or export again"
		}
		if remedy != "" {
			advice.byHand(f, remedy)
			continue
		}
		m := seen[key{*f.Origin, id}]
		if m == nil {
			m = &memory{id: id, origin: f.Origin}
			seen[key{*f.Origin, id}], memories = m, append(memories, m)
		}
		if name := f.Detector.Name.String(); !slices.Contains(m.detectors, name) {
			m.detectors = append(m.detectors, name)
		}
	}
	return withoutRepeatedExports(memories)
}

// exportedIDs are the memories for which a database speaks, so that an export of it need not.
func exportedIDs(rep *report.Report) map[string]bool {
	ids := map[string]bool{}
	if slices.ContainsFunc(rep.Findings, func(f *report.Finding) bool { return f.Origin.Table.IsZero() }) {
		for _, f := range rep.Findings {
			if !f.Origin.Table.IsZero() && f.Origin.Store == stores.Reference {
				ids[f.MemoryID.String()] = true
			}
		}
	}
	return ids
}

// withoutRepeatedExports keeps one of the files that hold the same memory.
func withoutRepeatedExports(memories []*memory) []*memory {
	seen := map[string]bool{}
	return slices.DeleteFunc(memories, func(m *memory) bool {
		if !m.origin.Table.IsZero() {
			return false
		}
		repeated := seen[m.id]
		seen[m.id] = true
		return repeated
	})
}

// remedies remembers, for each table, what to do where no call helps.
type remedies struct {
	known map[*report.Origin]string
	// tables holds the source and name of every table of the reference store.
	tables map[[2]string]bool
}

func newRemedies(rep *report.Report) *remedies {
	r := &remedies{map[*report.Origin]string{}, map[[2]string]bool{}}
	for _, c := range rep.Coverage {
		if c.Store == stores.Reference {
			r.tables[[2]string{c.Source.String(), c.Table.String()}] = true
		}
	}
	return r
}

func (r *remedies) of(origin *report.Origin) string {
	remedy, ok := r.known[origin]
	if ok {
		return remedy
	}
	table := origin.Table.String()
	remedy = stores.Remedy(origin)
	// A call would act on the real memory, which may be clean or forgotten by now.
	served := stores.Schema(table) + "memories"
	if remedy == "" && table != served && r.tables[[2]string{origin.Source.String(), served}] {
		remedy = "the store's tools do not reach a copy of its memories table; drop or edit the copy"
	}
	r.known[origin] = remedy
	return remedy
}

// checkDetectors refuses to print a memory's text without the rule that found its secret.
func checkDetectors(memories []*memory, in *inspect.Inspector) error {
	known := map[string]bool{}
	for _, rule := range in.Rules() {
		known[rule.Name] = true
	}
	for _, m := range memories {
		for _, name := range m.detectors {
			if !known[name] {
				return fmt.Errorf("the report names the detector %s, which is not in force; pass the scan's configuration with --config", name)
			}
		}
	}
	return nil
}
