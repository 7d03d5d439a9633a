package strict

import (
	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// The names of the ten core detectors. They never change.
const (
	PEMPrivateKey   = "pem-private-key"
	GitHubToken     = "github-token"
	AWSAccessKeyID  = "aws-access-key-id"
	SlackToken      = "slack-token"
	JWT             = "jwt"
	URLCredentials  = "url-credentials"
	AnthropicAPIKey = "anthropic-api-key"
	OpenAIAPIKey    = "openai-api-key"
	StripeAPIKey    = "stripe-api-key"
	GoogleAPIKey    = "google-api-key"
)

func coreFormats() []format {
	jwtRest := []part{url64(8, unbounded), lit("."), url64(2, unbounded), lit("."), url64(1, unbounded)}
	return []format{
		{
			name: PEMPrivateKey, title: "Private key", probe: pemProbe,
			revoke:   "Replace the key pair, and remove its public key or revoke its certificate wherever it is trusted.",
			examples: []string{"-----BEGIN RSA «KEY»-----\n«PEM»\n-----END RSA «KEY»-----", "-----BEGIN PGP «KEY» BLOCK-----\n\n«PEM»"},
		},
		entry(GitHubToken, "GitHub token", "https://github.com/settings/tokens",
			"ghp_«A36» ghr_«A76» github_pat_«A22»_«A59» ghs_«D7»_«JWT»",
			token("ghp_ gho_ ghu_ ghs_ ghr_", alnum(36, 251)),
			token("github_pat_", run(lex.Word, 36, 244)).cutBelow(82),
			token("ghs_", append([]part{digits(1, 12), lit("_eyJ")}, jwtRest...)...)),
		entry(AWSAccessKeyID, "AWS access key id", "https://console.aws.amazon.com/iam/home#/security_credentials",
			"AKIA«U16» ASIA«U16»",
			token("AKIA ASIA", run(lex.Upper|lex.Digit, 16, 16)).checkedBy(notAPlaceName)),
		entry(SlackToken, "Slack token", "https://api.slack.com/apps",
			"xoxb-«D12»-«D13»-«A24» xoxp-«D12»-«D12»-«D13»-«H32» xapp-1-A«U10»-«D13»-«H64» xoxe-1-«A146» "+
				"xoxe.xoxb-1-«A165» xoxc-«D12»-«D12»-«D13»-«H64» xoxd-«A40»%2B«A70»%3D",
			token("xoxb- xoxp- xoxa- xoxr- xoxs- xoxc-", run(lex.Alnum|lex.Hyphen, 15, 255)).cutBelow(46).checkedBy(hasSecretGroup),
			token("xapp- xoxe- xoxe.xoxb- xoxe.xoxp-", digits(1, 1), lit("-"), run(lex.Alnum|lex.Hyphen, 30, 400)).cutBelow(80),
			token("xoxd-", run(lex.Base64|lex.Percent|lex.Equals, 60, unbounded)).outsideRuns()),
		entry(AnthropicAPIKey, "Anthropic API key", "https://console.anthropic.com/settings/keys",
			"sk-ant-api03-«B93»AA sk-ant-admin01-«B93»AA sk-ant-oat01-«B95»",
			token("sk-ant-", url64(24, 400)).cutBelow(95)),
		entry(StripeAPIKey, "Stripe API key", "https://dashboard.stripe.com/apikeys",
			"sk_live_«A24» rk_test_«A99»",
			token("sk_live_ sk_test_ rk_live_ rk_test_", alnum(16, 255)).cutBelow(24).checkedBy(notAName)),
		entry(GoogleAPIKey, "Google API key", "https://console.cloud.google.com/apis/credentials",
			"AIzaSy«B33» AQ.Ab8RN6«B44»",
			token("AIza", url64(35, 35)),
			token("AQ.", lit("Ab8"), url64(37, 80))),
	}
}

// generalFormats are the core formats that can share their bytes with a provider's own.
func generalFormats() []format {
	return []format{
		entry(OpenAIAPIKey, "OpenAI API key, or another vendor's with its prefix", "https://platform.openai.com/api-keys",
			"sk-proj-«B74»T3BlbkFJ«B74» sk-svcacct-«B58»T3BlbkFJ«B58» sk-«A48» sk-None-«A48» sk-service-batch-«A48» sk-«H32»",
			token("sk-proj- sk-svcacct- sk-admin- sk-None- sk-service-", url64(20, 400)).cutBelow(48),
			weak("sk-", url64(20, 400)).cutBelow(48).checkedBy(hasRandomGroup)),
		{
			name: JWT, title: "JSON Web Token", probe: jwtProbe,
			revoke:   "End the session at its issuer, or rotate the signing key if the token does not expire.",
			examples: []string{"«JWT»"},
		},
		{
			name: URLCredentials, title: "Password in a URL", probe: urlProbe,
			revoke:   "Change the account's password at the service that the URL names.",
			examples: []string{"postgres://app:«A18»@db.internal:5432", "redis://:«A12»@cache", "mongodb+srv://etl:«A6»%40«A6»@[2001:db8::1]"},
		},
	}
}

// notAPlaceName tells a temporary key from capitals that only start with the continent.
func notAPlaceName(m detectors.Match, text []byte) (detectors.Match, bool) {
	body := m.Of(text)[len("ASIA"):]
	isPlace := lex.ContainsFold(body, "pacific", "south", "north", "eastern", "western", "central", "region", "market")
	return m, text[m.Start+1] == 'K' || !isPlace
}

// notAName rejects the names of tests, which share a prefix with test-mode keys.
func notAName(m detectors.Match, text []byte) (detectors.Match, bool) {
	body := m.Of(text)[len("sk_test_"):]
	return m, len(body) >= 24 || !lex.IsCamelCase(body)
}

// hasSecretGroup rejects a Slack token of which only the numeric ids are left.
func hasSecretGroup(m detectors.Match, text []byte) (detectors.Match, bool) {
	last := lastGroup(m.Of(text), '-')
	return m, len(last) > 0 && !lex.IsFiller(last) && !lex.Words(" token here secret redacted ").Has(last)
}

// hasRandomGroup asks more of a bare sk-, which also starts the names of branches, of style classes
// and of Slovak pages: one long group that is no word, and no mark of another provider's key.
func hasRandomGroup(m detectors.Match, text []byte) (detectors.Match, bool) {
	body := m.Of(text)[len("sk-"):]
	if lex.Prefix(body, 0, "ant-", "ssh-", "ecdsa-") > 0 || lex.Is(body, 0, "api-") && len(body) > 100 {
		return m, false
	}
	for at := 0; at < len(body); at++ {
		end := lex.Alnum.Skip(body, at)
		group := body[at:end]
		// After words, hex is more likely the commit that a branch is named for.
		isRandom := at == 0 || lex.Upper.Any(group) && lex.Lower.Any(group)
		if len(group) >= 16 && isRandom && !lex.IsCamelCase(group) && !lex.IsFiller(group) {
			return m, true
		}
		at = end
	}
	// The dashes of base64url can leave no long group, but no name is a third capitals.
	return m, lex.Upper.Count(body)*4 >= len(body) && lex.Lower.Count(body)*4 >= len(body) && !lex.IsFiller(body[len(body)/2:])
}
