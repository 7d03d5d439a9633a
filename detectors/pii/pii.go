// Package pii is the rule table for personal data.
//
// A number is judged by its shape, its check digits and its neighbours, since a check digit alone
// would pass one timestamp in ten. Full-width forms count, and so does a number that Japanese text
// touches on both sides. A sample shows no character of the value.
package pii

import (
	"fmt"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/detectors"
)

// The names of the detectors.
const (
	Email      = "email"
	CreditCard = "credit-card"
	MyNumber   = "jp-my-number"
	CNPJ       = "br-cnpj"
	CPF        = "br-cpf"
	Phone      = "phone"
	Postal     = "jp-postal"
	IP         = "ip"
)

// Advice is the [detectors.Rule.Revoke] of personal data, which cannot be revoked.
const Advice = "Delete the record unless there is a reason to keep this personal data."

type detector struct {
	name, title string
	// kind names the detector's placeholders.
	kind  string
	optIn bool
	// A detector has either probes of its own or, if it finds a number, a share in [numberProbe].
	probes   []detectors.Probe
	number   *numberRule
	examples []string
}

// table lists the stricter checks first, which decides between two matches of the same bytes.
func table() []detector {
	return []detector{
		{name: Email, title: "E-mail address", kind: "EMAIL", probes: []detectors.Probe{emailProbe()}, examples: []string{"ann.lee@example.com"}},
		{name: CreditCard, title: "Payment card number", kind: "CARD", number: fromStart(findCard, 12, 4, 8, 12, 13, 14, 15, 16, 17, 18, 19), examples: []string{"4111 1111 1111 1111"}},
		{name: MyNumber, title: "Japanese Individual Number", kind: "MY_NUMBER", number: fromStart(findMyNumber, 12, 4, 12), examples: []string{"1234 5678 9018"}},
		{name: CNPJ, title: "Brazilian CNPJ", kind: "CNPJ", number: &numberRule{fromEnd: findCNPJ}, examples: []string{"12.ABC.345/01DE-35"}},
		{name: CPF, title: "Brazilian CPF", kind: "CPF", number: fromStart(findCPF, 11, 3, 9, 11), examples: []string{"470.360.117-69"}},
		{name: Phone, title: "Phone number", kind: "PHONE", number: fromStart(findPhone, 8), examples: []string{"090-1111-2222", "+44 20 7946 0318"}},
		{name: Postal, title: "Japanese postal code", kind: "POSTAL", number: fromStart(findPostal, 7, 3, 7), examples: []string{"〒153-0387"}},
		{name: IP, title: "IPv4 address", kind: "IP", optIn: true, number: fromStart(findIP, 4, 1, 2, 3), examples: []string{"192.0.2.17"}},
	}
}

// Names lists every detector.
func Names() (names []string) {
	for _, d := range table() {
		names = append(names, d.name)
	}
	return names
}

// Rules returns the named detectors or, given no name, all but [IP]. They share a probe, so an
// engine needs all of them, in their order.
func Rules(names ...string) ([]detectors.Rule, error) {
	known := Names()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown detector; choose from %s", strings.Join(known, ", "))
		}
	}
	var rules []detectors.Rule
	var numbers []*numberRule
	host := -1
	for _, d := range table() {
		if !slices.Contains(names, d.name) && (len(names) > 0 || d.optIn) {
			continue
		}
		if d.number != nil {
			if host < 0 {
				host = len(rules)
			}
			d.number.rule.Name = d.name
			numbers = append(numbers, d.number)
		}
		rules = append(rules, detectors.Rule{
			Name: d.name, Title: d.title, Tier: detectors.PII, Revoke: Advice, Probes: d.probes, Examples: d.examples, ReadsRawJSON: true,
		})
	}
	if host >= 0 {
		rules[host].Probes = []detectors.Probe{numberProbe(numbers)}
	}
	return rules, nil
}

// Kinds maps each detector's name to the word in its placeholders, such as "CARD".
func Kinds() map[string]string {
	kinds := map[string]string{}
	for _, d := range table() {
		kinds[d.name] = d.kind
	}
	return kinds
}
