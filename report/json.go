package report

import (
	"bufio"
	"cmp"
	"fmt"
	"time"
)

// SchemaVersion is the version of the JSON form, which report.schema.json describes.
const SchemaVersion = 1

const jsonOpening = "{\n  \"schema_version\": 1,\n  \"tool\": "

func writeJSON(out *bufio.Writer, r *Report, _ Style) {
	_, _ = out.Write(r.appendHeader(nil))
	writeFindings(out, ",\n  \"findings\": ", r.Findings, r.appendFinding)
	writeFindings(out, ",\n  \"gone\": ", r.gone(), r.appendFinding)
	writeList(out, ",\n  \"coverage\": ", r.Coverage, appendCoverage)
	writeList(out, ",\n  \"notes\": ", r.Notes, func(j jsonText, n Note) jsonText {
		return j.text(`{"source":`, n.Source).text(`,"text":`, n.Text).raw("}")
	})
	writeList(out, ",\n  \"detectors\": ", detectorsOf(r.Findings, r.gone()), func(j jsonText, d *Detector) jsonText {
		return appendDetector(j, d).raw("}")
	})
	fmt.Fprint(out, "\n}\n")
}

func (r *Report) appendHeader(j jsonText) jsonText {
	s := r.Summary()
	j = j.raw(jsonOpening).quote(`{"name":`, r.Tool).quote(`,"version":`, r.Version).
		raw("},\n  \"summary\": ").
		number(`{"scanned":`, s.Scanned).count(`,"hits":`, s.Hits).
		count(`,"writePathHits":`, s.WritePathHits).count(`,"looseHits":`, s.LooseHits).count(`,"pii_hits":`, s.PIIHits).
		count(`,"failing":`, s.Failing).number(`,"allowed":`, s.Allowed).number(`,"encrypted":`, s.Encrypted).
		flag(`,"complete":`, s.Complete).
		raw("},\n  \"settings\": ").
		texts(`{"inputs":`, r.Inputs).text(`,"config":`, r.Config).flag(`,"pii":`, r.PII).
		quote(`,"fail_on":`, string(r.threshold())).
		quote("},\n  \"key_id\": ", r.KeyID).
		raw(",\n  \"shard\": ")
	if r.Shard.Count == 0 {
		j = j.raw("null")
	} else {
		j = j.count(`{"index":`, r.Shard.Index).count(`,"count":`, r.Shard.Count).fingerprint(`,"scan":`, &r.Shard.Scan, r).raw("}")
	}
	j = j.raw(",\n  \"baseline\": ")
	if r.Baseline == nil {
		return j.raw("null")
	}
	return j.text(`{"name":`, r.Baseline.Name).count(`,"size":`, r.Baseline.Size).
		count(`,"new":`, s.Hits-s.Baselined).count(`,"unchanged":`, s.Baselined).
		count(`,"gone":`, len(r.Baseline.Gone)).count(`,"unchecked":`, r.Baseline.Unchecked).raw("}")
}

func (r *Report) appendFinding(j jsonText, f *Finding) jsonText {
	j = j.fingerprint(`{"id":`, &f.ID, r).fingerprint(`,"secret":`, &f.Secret, r).
		text(`,"source":`, f.Origin.Source).text(`,"table":`, f.Origin.Table).
		text(`,"memory_id":`, f.MemoryID).text(`,"scope":`, f.Scope).
		text(`,"field":`, f.Field).count(`,"line":`, f.Line).count(`,"column":`, f.Column).
		text(`,"detector":`, f.Detector.Name).quote(`,"tier":`, string(f.Tier)).text(`,"sample":`, f.Sample).
		flag(`,"invalidated":`, f.State == Invalidated).flag(`,"example":`, f.Example).flag(`,"baselined":`, f.Baselined).
		quote(`,"state":`, f.State.String()).quote(`,"store":`, f.Origin.Store).text(`,"kind":`, f.Kind).
		quote(`,"encoding":`, f.Encoding).flag(`,"test_mode":`, f.TestMode).flag(`,"by_design":`, f.ByDesign).
		flag(`,"unstable_key":`, f.Origin.UnstableKey).count(`,"index_copies":`, int(f.IndexCopies))
	return jsonText(f.appendExpiry(j.raw(`,"expires":"`))).raw(`"}`)
}

func appendCoverage(j jsonText, c Coverage) jsonText {
	return j.text(`{"source":`, c.Source).text(`,"table":`, c.Table).number(`,"rows":`, c.Rows).
		quote(`,"status":`, string(c.Status)).text(`,"reason":`, c.Reason).quote(`,"store":`, c.Store).
		number(`,"encrypted":`, c.Encrypted).number(`,"allowed":`, c.Allowed).
		flag(`,"narrowed":`, c.Narrowed).flag(`,"other_shard":`, c.OtherShard).raw("}")
}

// appendDetector leaves the object open.
func appendDetector(j jsonText, d *Detector) jsonText {
	return j.text(`{"name":`, d.Name).text(`,"title":`, d.Title).text(`,"revoke":`, d.Revoke)
}

// expiry keeps to the years that RFC 3339 can write, since a token may state any number.
func (f *Finding) expiry() time.Time {
	const endOf9999 = 253402300799
	return time.Unix(min(max(f.Expires, 1), endOf9999), 0).UTC()
}

func (f *Finding) appendExpiry(dst []byte) []byte {
	if f.Expires == 0 {
		return dst
	}
	return f.expiry().AppendFormat(dst, time.RFC3339)
}

func (r *Report) gone() []*Finding {
	if r.Baseline == nil {
		return nil
	}
	return r.Baseline.Gone
}

func (r *Report) threshold() Threshold { return cmp.Or(r.FailOn, Thresholds()[0]) }
