// Package loose holds the rules for leads: passwords and keys that only their label gives away,
// and the decoders that uncover known formats. A lead never blocks a write.
package loose

import "github.com/memsweep/memsweep/detectors"

// The names of the detectors. They never change.
const (
	PasswordMention = "password-mention"
	KeyAssignment   = "key-assignment"
)

// lead is the rank of a guess, which gives way to a known format on the same bytes.
const lead = -1

// Rules returns the rules for leads, and the decoders.
func Rules() []detectors.Rule {
	return append([]detectors.Rule{
		{
			Name: PasswordMention, Title: "Password in prose", Tier: detectors.Loose, Rank: lead,
			Revoke: "If it is a real password, change it at the service that it belongs to.",
			Probes: []detectors.Probe{
				{Anchors: subjectAnchors(false), IgnoreCase: true, Check: matchPasswordMention},
			},
			Examples: []string{"The password for the wiki is Fern-«D2»-«A6».", "パスワードはKumo«D3»!«A4»です。"},
		},
		{
			Name: KeyAssignment, Title: "Value under a credential's name", Tier: detectors.Loose, Rank: lead,
			Revoke: "If it is a real credential, replace it where it was issued.",
			Probes: []detectors.Probe{
				{Anchors: labelAnchors(), IgnoreCase: true, Check: matchLabelled},
				{Anchors: []string{"bearer "}, IgnoreCase: true, Check: matchBearer},
				{Anchors: []string{"BY ", "by '"}, Check: matchIdentifiedBy},
				{Anchors: []string{"okie:"}, Check: matchCookie},
				{Anchors: subjectAnchors(true), IgnoreCase: true, Check: matchForeignToken},
				{Anchors: flagAnchors(), Check: matchCommandFlag},
				{Anchors: []string{"://"}, Check: matchURLWithSlashes},
				{Anchors: []string{"@tcp("}, Check: matchGoDSN},
				{Anchors: []string{"AKIA", "ASIA"}, InRun: true, Check: matchAWSSecretAfterID},
			},
			Examples: []string{"WEATHER_API_KEY=«A32»", `{"client_secret": "«A40»"}`, "Authorization: Bearer «H40»"},
		},
	}, decoders()...)
}
