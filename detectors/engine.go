package detectors

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Engine finds the matches of a set of rules.
type Engine struct {
	rules     []Rule
	probes    []probe
	filter    prefilter
	inRun     runIndex
	atRun     []int
	atNumber  []int
	readsRuns bool
	searches  sync.Pool
}

type probe struct {
	check Check
	rule  *Rule
}

// New builds an engine for the rules.
func New(rules []Rule) (*Engine, error) {
	e := &Engine{rules: slices.Clone(rules)}
	var open []anchor
	for i := range e.rules {
		rule := &e.rules[i]
		rule.order = i
		for _, p := range rule.Probes {
			if err := p.validate(); err != nil {
				return nil, fmt.Errorf("detector %s: %w", rule.Name, err)
			}
			id := len(e.probes)
			e.probes = append(e.probes, probe{p.Check, rule})
			e.readsRuns = e.readsRuns || p.AtRun || p.InRun
			if p.AtRun {
				e.atRun = append(e.atRun, id)
			}
			if p.AtNumber {
				e.atNumber = append(e.atNumber, id)
			}
			for _, text := range p.Anchors {
				if p.InRun {
					e.inRun.add(text, id)
				} else {
					open = append(open, anchor{text: text, probe: id, ignoreCase: p.IgnoreCase})
				}
			}
		}
	}
	e.filter.build(open, len(e.atNumber) > 0)
	e.searches.New = func() any { return &search{engine: e, resume: make([]int, len(e.probes))} }
	return e, nil
}

func (p *Probe) validate() error {
	outsideRun := func(r rune) bool { return r > 0xff || !IsRunByte(byte(r)) }
	unfitForRun := func(text string) bool { return len(text) < runKeySize || strings.ContainsFunc(text, outsideRun) }
	switch {
	case p.Check == nil || slices.Contains(p.Anchors, ""):
		return errors.New("a probe needs a check, and no anchor may be empty")
	case p.AtRun && (p.AtNumber || len(p.Anchors) > 0), p.InRun && (p.AtNumber || p.IgnoreCase):
		return errors.New("a probe for runs takes no other kind of candidate")
	case p.InRun && slices.ContainsFunc(p.Anchors, unfitForRun):
		return errors.New("an anchor in a run must be three or more token bytes")
	}
	return nil
}

// Find appends the matches in text to dst, in order and without overlaps.
// A text without a match allocates nothing.
func (e *Engine) Find(dst []Match, text []byte) []Match { return e.find(dst, text, 0) }

func (e *Engine) find(dst []Match, text []byte, depth int) []Match {
	s := e.searches.Get().(*search)
	s.whole[0] = Span{0, len(text)}
	dst = s.run(dst, text, s.whole[:], depth)
	e.searches.Put(s)
	return dst
}

// FindEach is [Engine.Find] for many texts in one pass, which is much quicker for short ones. The
// cells must ascend in data and not overlap. A match's offsets are those in its [Match.Cell].
func (e *Engine) FindEach(dst []Match, data []byte, cells []Span) []Match {
	s := e.searches.Get().(*search)
	dst = s.run(dst, data, cells, 0)
	e.searches.Put(s)
	return dst
}
