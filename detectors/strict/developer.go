package strict

import "github.com/memsweep/memsweep/detectors/internal/lex"

// The names of the detectors for code hosts, build services and package registries.
const (
	GitLabToken    = "gitlab-token"
	AtlassianToken = "atlassian-token"
	CircleCIToken  = "circleci-token"
	BuildkiteToken = "buildkite-token"
	SonarQubeToken = "sonarqube-token"
	NPMToken       = "npm-token"
	PyPIToken      = "pypi-token"
	RubyGemsAPIKey = "rubygems-api-key"
	CratesToken    = "crates-io-token"
	NuGetAPIKey    = "nuget-api-key"
	DockerHubToken = "docker-hub-token"
	JFrogToken     = "jfrog-token"
	PostmanAPIKey  = "postman-api-key"
	SentryToken    = "sentry-token"
	GrafanaToken   = "grafana-token"
	NewRelicAPIKey = "new-relic-api-key"
	PostHogAPIKey  = "posthog-api-key"
)

func developerServices() []format {
	return []format{
		entry(GitLabToken, "GitLab token", "https://gitlab.com/-/user_settings/personal_access_tokens",
			"glpat-«B20» glpat-«B40».01.«L9» glpat-«B27».«L9» glrt-«B24» glptt-«H40» gloas-«B64»",
			token("glpat- glrt- gldt- glptt- gloas-", url64(20, 300),
				maybe(lit("."), alnum(2, 2), lit("."), alnum(9, 9)), maybe(lit("."), run(lex.Lower|lex.Digit, 9, 9)))),
		entry(AtlassianToken, "Atlassian or Bitbucket token", "https://id.atlassian.com/manage-profile/security/api-tokens",
			"ATATT3xFfGF0«B171»=«X8» ATCTT3xFfGN0«B171»=«X8» ATBB«A24»«X8»",
			token("ATATT3 ATCTT3", lit("xFfG"), url64(60, 400), maybe(lit("="), alnum(8, 8))),
			weak("ATBB", alnum(24, 24), run(lex.UpperHex|lex.Hex, 8, 8))),
		entry(CircleCIToken, "CircleCI token", "https://app.circleci.com/settings/user/tokens",
			"CCIPAT_«A22»_«L40»",
			token("CCIPAT_ CCIPRJ_", alnum(20, 24), lit("_"), alnum(40, 40))),
		entry(BuildkiteToken, "Buildkite token", "https://buildkite.com/user/api-access-tokens",
			"bkua_«L40» bkua_«L53»",
			token("bkua_", alnum(40, 60))),
		entry(SonarQubeToken, "SonarQube token", "Revoke it on your SonarQube server, under My Account, Security.",
			"squ_«H40»",
			token("squ_ sqp_ sqa_", hex(40))),
		entry(NPMToken, "npm token", "https://docs.npmjs.com/revoking-access-tokens",
			"npm_«A36»",
			weak("npm_", alnum(36, 40))),
		entry(PyPIToken, "PyPI token", "https://pypi.org/manage/account/",
			"pypi-AgEIcHlwaS5vcmc«B150»",
			token("pypi-", lit("AgE"), url64(60, unbounded))),
		entry(RubyGemsAPIKey, "RubyGems API key", "https://rubygems.org/profile/api_keys",
			"rubygems_«H48»",
			token("rubygems_", hex(48))),
		entry(CratesToken, "crates.io token", "https://crates.io/settings/tokens",
			"cio«A32»",
			weak("cio", alnum(32, 32)).checkedBy(standsAlone)),
		entry(NuGetAPIKey, "NuGet API key", "https://www.nuget.org/account/apikeys",
			"oy2«L43»",
			weak("oy2", run(lex.Lower|lex.Digit, 43, 43))),
		entry(DockerHubToken, "Docker Hub token", "https://app.docker.com/settings/personal-access-tokens",
			"dckr_pat_«B27» dckr_oat_«B32»",
			token("dckr_pat_ dckr_oat_", url64(24, 40))),
		entry(JFrogToken, "JFrog API key or reference token", "Revoke it on your JFrog platform, under Edit Profile.",
			"AKCp«A69» cmVmd«A59»",
			weak("AKCp", alnum(68, 70)).checkedBy(standsAlone),
			weak("cmVmd", alnum(59, 59)).checkedBy(standsAlone)),
		entry(PostmanAPIKey, "Postman API key", "https://go.postman.co/settings/me/api-keys",
			"PMAK-«H24»-«H34»",
			token("PMAK-", hex(24), lit("-"), hex(34))),
		entry(SentryToken, "Sentry token", "https://sentry.io/settings/account/api/auth-tokens/",
			"sntryu_«H64» sntrys_eyJ«A120»=_«A43»",
			token("sntryu_", hex(64)),
			token("sntrys_", append(padded(20), lit("_"), run(lex.Base64, 40, 48))...)),
		entry(GrafanaToken, "Grafana token", "Delete it in Grafana, under Service accounts or Cloud access policies.",
			"glsa_«A32»_«H8» glc_«A100»=",
			token("glsa_", alnum(32, 32), lit("_"), alnum(8, 8)),
			weak("glc_", padded(40)...)),
		entry(NewRelicAPIKey, "New Relic API key", "https://one.newrelic.com/api-keys",
			"NRAK-«U27»",
			token("NRAK-", run(lex.Upper|lex.Digit, 27, 27))),
		entry(PostHogAPIKey, "PostHog personal API key", "https://app.posthog.com/settings/user-api-keys",
			"phx_«B43»",
			weak("phx_", url64(41, 52))),
	}
}
