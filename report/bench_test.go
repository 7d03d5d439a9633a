package report

import (
	"io"
	"slices"
	"strings"
	"testing"
)

const benchFindings = 500_000

func BenchmarkFinish(b *testing.B) {
	findings := many(benchFindings).Findings
	for b.Loop() {
		(&Report{Findings: slices.Clone(findings)}).Finish()
	}
}

func BenchmarkWrite(b *testing.B) {
	r := many(benchFindings).finish()
	for _, format := range Formats() {
		b.Run(format.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := format.Write(io.Discard, r, Style{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkBaseline(b *testing.B) {
	r := many(benchFindings).finish()
	stored, masker := render(b, "json", r), inspector(b)
	for b.Loop() {
		baseline, err := Load(strings.NewReader(stored), masker)
		if err == nil {
			err = r.Compare(baseline, Text{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
