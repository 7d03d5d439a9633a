package guard

import "github.com/memsweep/memsweep/detectors/strict"

// The names of the core detectors, as in [Error.Detector]. Package strict names the other formats.
const (
	PEMPrivateKey   = strict.PEMPrivateKey
	GitHubToken     = strict.GitHubToken
	AWSAccessKeyID  = strict.AWSAccessKeyID
	SlackToken      = strict.SlackToken
	JWT             = strict.JWT
	URLCredentials  = strict.URLCredentials
	AnthropicAPIKey = strict.AnthropicAPIKey
	OpenAIAPIKey    = strict.OpenAIAPIKey
	StripeAPIKey    = strict.StripeAPIKey
	GoogleAPIKey    = strict.GoogleAPIKey
)
