package tabular

import (
	"bytes"
	"encoding/csv"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func values(text string, delimiter byte, partial bool) [][]string {
	var records [][]string
	reader := Reader{Data: []byte(text), Delimiter: delimiter, Partial: partial}
	for cells, ok := reader.Next(nil); ok; cells, ok = reader.Next(cells[:0]) {
		var record []string
		for _, cell := range cells {
			record = append(record, string(cell.AppendValue(nil, reader.Data)))
		}
		records = append(records, record)
	}
	return records
}

func TestUntidyRecords(t *testing.T) {
	for text, want := range map[string][][]string{
		"a,b\r\nc\rd,e,f\n\ng,": {{"a", "b"}, {"c"}, {"d", "e", "f"}, {""}, {"g", ""}},
		"\"a\nb\",\"c\"\"d\"":   {{"a\nb", `c"d`}},
		`a, "b, c" ,d`:          {{"a", "b, c", "d"}},
		`5" disk,b`:             {{`5" disk`, "b"}},
		`"so" he said,b`:        {{`"so" he said`, "b"}},
		"\"open,b\nc,\"d\"\n":   {{`"open`, "b"}, {"c", "d"}},
		"\"never closed\nc":     {{`"never closed`}, {"c"}},
	} {
		if got := values(text, ',', false); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCellsBeyondTheLimitStayTogether(t *testing.T) {
	got := values(strings.Repeat(",", MaxCells)+"a,\"b\nc\"\nd", ',', false)
	if len(got) != 2 || len(got[0]) != MaxCells+1 || got[0][MaxCells] != "a,\"b\nc\"" {
		t.Errorf("got %d records, the first of %d cells", len(got), len(got[0]))
	}
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringOf(rapid.RuneFrom([]rune("a é,;\t\"\n")))
		records := rapid.SliceOfN(rapid.SliceOfN(cell, 1, 4), 1, 5).Draw(t, "records")
		delimiter := rapid.SampledFrom([]byte(",;\t")).Draw(t, "delimiter")
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rune(delimiter)
		if err := writer.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		if got := values(text.String(), delimiter, false); !reflect.DeepEqual(got, records) {
			t.Fatalf("%q: got %q", text.String(), got)
		}
	})
}

func TestDetect(t *testing.T) {
	const rows = "1,one,x\n2,two,y\n"
	for _, c := range []struct {
		name, above, body string
		delimiter         byte
		names             string
		evident           bool
	}{
		{"plain", "id,content,scope\n", rows, ',', "id|content|scope", true},
		{"mark and quotes", byteOrderMark + "\"id\", \"content\", scope \r\n", rows, ',', "id|content|scope", true},
		{"titles", "Memories, all\n\nMade on Monday\nid,content,scope\n", rows, ',', "id|content|scope", true},
		{"padded title", "Memories,,\n,,\nid,content,scope\n", rows, ',', "id|content|scope", true},
		{"separator hint", "sep=;\nid;content\n", "1;a, b, c\n2;d, e, f\n", ';', "id|content", true},
		{"tabs", "id\tcontent\n", "1\ta, b; c\n2\td, e; f\n", '\t', "id|content", true},
		{"index column", ",id,content\n", "0,a,b\n1,c,d\n", ',', "|id|content", true},
		{"empty last cells", "id,content,gone\n", "1,a,\n2,b,\n", ',', "id|content|gone", true},
		{"rows end in a delimiter", "id,content\n", "1,a,\n2,b,\n", ',', "id|content|", true},
		{"surplus cells", "id,content\n", "1,a,b\n2,c,d\n", ',', "id|content", false},
		{"a year as a name", "id,password,2025\n", rows, ',', "id|password|", true},
		{"no header", "", rows, ',', "||", false},
		{"addresses are no names", "", "ann,ann@example.com\nbob,bob@example.com\n", ',', "|", false},
		{"one column", "password\n", "a\nb\nc;d\n", ',', "password", false},
		{"prose", "Hello there, world\n", "Fine, thanks\n", ',', "Hello there|world", false},
		{"empty", "", "", ',', "", false},
	} {
		got := Detect([]byte(c.above+c.body), false)
		if got.Delimiter != c.delimiter || got.Body != len(c.above) || strings.Join(got.Names, "|") != c.names || got.Evident != c.evident {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add("id,content\r\n1,\"a \"\"b\"\"\nc\"\r\n2, \"d\" e\n\"", uint8(20))
	f.Add("a;b\r\"\"\";c\n", uint8(4))
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		layout := Detect([]byte(text), false)
		reader := Reader{Data: []byte(text), Delimiter: layout.Delimiter}
		end := 0
		syntaxUpTo := func(start int) {
			if gap := reader.Data[end:start]; len(bytes.Trim(gap, "\" \r\n"+string(layout.Delimiter))) > 0 {
				t.Fatalf("%q lies in no cell", gap)
			}
		}
		for cells, ok := reader.Next(nil); ok; cells, ok = reader.Next(cells[:0]) {
			for _, cell := range cells {
				syntaxUpTo(cell.Start)
				end = cell.End
			}
		}
		syntaxUpTo(len(text))

		all, early := values(text, layout.Delimiter, false), values(text[:min(int(cut), len(text))], layout.Delimiter, true)
		if len(early) > 0 && !reflect.DeepEqual(early, all[:len(early)]) {
			t.Fatalf("the start of the text gives %q, all of it %q", early, all)
		}
	})
}
