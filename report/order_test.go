package report

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/detectors"
)

func TestSortEqualsPlainSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := newBuilder()
		prefix := strings.Repeat("k", rapid.SampledFrom([]int{0, 5, 250}).Draw(t, "prefix"))
		for range rapid.IntRange(0, 40).Draw(t, "count") {
			at := rapid.SampledFrom([]string{"a.db:x", "a.db:y", "b.db:x", "a.md", "b.md"}).Draw(t, "place")
			key := rapid.SampledFrom([]string{"", prefix}).Draw(t, "start") + rapid.StringMatching(`[ab\x00é]{0,10}`).Draw(t, "key")
			f := b.find(at, key, "v")
			f.Line, f.Example = rapid.IntRange(1, 3).Draw(t, "line"), rapid.Bool().Draw(t, "example")
			f.Tier = rapid.SampledFrom([]detectors.Tier{detectors.WritePath, detectors.Loose}).Draw(t, "tier")
		}
		want := slices.SortedFunc(slices.Values(b.Findings), compareFindings)
		seen := map[sourcedID]bool{}
		sortFindings(b.Findings)
		if !slices.EqualFunc(b.Findings, want, func(a, b *Finding) bool { return compareFindings(a, b) == 0 }) {
			t.Fatal("the orders differ")
		}
		for _, f := range b.finish().Findings {
			seen[sourcedID{f.Origin.Source, f.ID}] = true
		}
		if len(seen) != len(want) {
			t.Fatal("two findings of a source share an id")
		}
	})
}

// Stored baselines hold these values, so they must never change.
func TestFingerprintsAreStable(t *testing.T) {
	key := NewKey("a key for the tests")
	prints := key.Fingerprinter()
	secret := prints.Secret([]byte("value"))
	identity := &Identity{SourceKind: "sqlite", Table: "t", RowKey: []byte("1"), Field: "f", Detector: "d", Secret: secret}
	id := prints.ID(identity)
	got := strings.Join([]string{key.ID(), secret.String(), id.String(), id.repeat(2).String()}, " ")
	if want := "91ff09f7b5b21fd380393201 8001f60b6cd28f0b5dea5d41 608f032c86a6116f16b82e5e ad576849d9333c5414f736e6"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if NewKey("another").Fingerprinter().Secret([]byte("value")) == secret || prints.Of("a", "bc") == prints.Of("ab", "c") {
		t.Error("fingerprints collide")
	}
	if allocations := testing.AllocsPerRun(10, func() { prints.ID(identity) }); allocations > 0 {
		t.Errorf("a fingerprint takes %v allocations", allocations)
	}
}
