package gateway

import (
	"errors"
	"strconv"
	"testing"
)

func TestAFullURITableKeepsWhatItHas(t *testing.T) {
	var table uriTable
	add := func(n int) error {
		_, err := table.add("shown:"+strconv.Itoa(n), location{uri: "real:" + strconv.Itoa(n)}, false)
		return err
	}
	for n := range maxURIs {
		if err := add(n); err != nil {
			t.Fatal(err)
		}
	}
	if err := add(maxURIs); !errors.Is(err, errTooManyURIs) {
		t.Errorf("a URI past the limit gave %v", err)
	}
	if found, _ := table.find("shown:7"); add(7) != nil || found.uri != "real:7" {
		t.Errorf("a known URI leads to %q", found.uri)
	}
}
