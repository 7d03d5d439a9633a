package strict

import "github.com/memsweep/memsweep/detectors/internal/lex"

// The names of the detectors for clouds, databases and secret stores.
const (
	GoogleOAuth        = "google-oauth"
	AlibabaAccessKeyID = "alibaba-access-key-id"
	CloudflareToken    = "cloudflare-token"
	DigitalOceanToken  = "digitalocean-token"
	VercelToken        = "vercel-token"
	NetlifyToken       = "netlify-token"
	HerokuToken        = "heroku-token"
	FlyToken           = "fly-io-token"
	RenderAPIKey       = "render-api-key"
	TailscaleKey       = "tailscale-key"
	VaultToken         = "vault-token"
	TerraformToken     = "terraform-cloud-token"
	PulumiToken        = "pulumi-token"
	DopplerToken       = "doppler-token"
	OnePasswordToken   = "1password-service-account-token"
	AgeSecretKey       = "age-secret-key"
	SupabaseToken      = "supabase-token"
	NeonAPIKey         = "neon-api-key"
	PlanetScaleToken   = "planetscale-token"
	MongoDBAtlasSecret = "mongodb-atlas-secret"
	DatabricksToken    = "databricks-token"
)

func cloudServices() []format {
	return []format{
		entry(GoogleOAuth, "Google OAuth secret or token", "https://console.cloud.google.com/apis/credentials",
			"GOCSPX-«B28» ya29.«B160» ya29.c.«B200» 1//0«B100»",
			token("GOCSPX-", url64(24, 36)),
			token("ya29.", maybe(alnum(1, 1), lit(".")), url64(30, unbounded)).cutBelow(100),
			weak("1//0", url64(60, 400)).checkedBy(standsAlone)),
		entry(AlibabaAccessKeyID, "Alibaba Cloud access key id", "https://ram.console.aliyun.com/manage/ak",
			"LTAI«A20»",
			weak("LTAI", alnum(17, 21))),
		entry(CloudflareToken, "Cloudflare token", "https://dash.cloudflare.com/profile/api-tokens",
			"cfut_«A40»«H8» cfk_«A40»«H8»",
			token("cfut_ cfat_ cfk_", alnum(48, 48))),
		entry(DigitalOceanToken, "DigitalOcean token", "https://cloud.digitalocean.com/account/api/tokens",
			"dop_v1_«H64»",
			token("dop_v1_ doo_v1_ dor_v1_", hex(64))),
		entry(VercelToken, "Vercel token", "https://vercel.com/account/tokens",
			"vcp_«B56» vck_«B56»",
			weak("vcp_ vck_ vca_ vci_ vcr_", url64(52, 64))),
		entry(NetlifyToken, "Netlify token", "https://app.netlify.com/user/applications",
			"nfp_«A36»",
			weak("nfp_", alnum(36, 40))),
		entry(HerokuToken, "Heroku token", "https://dashboard.heroku.com/account/applications",
			"HRKU-AA«B58»",
			token("HRKU-", url64(36, 70)).cutBelow(60)),
		entry(FlyToken, "Fly.io token", "https://fly.io/docs/security/tokens/",
			"fm2_«A300»=,fm2_«A120»",
			token("fm2_", run(lex.Base64|lex.Base64URL, 100, unbounded), run(lex.Equals, 0, 2)).checkedBy(withFurtherFlyParts)),
		entry(RenderAPIKey, "Render API key", "https://dashboard.render.com/u/settings#api-keys",
			"rnd_«A28»",
			weak("rnd_", alnum(28, 32)).checkedBy(hasBothCases)),
		entry(TailscaleKey, "Tailscale key", "https://login.tailscale.com/admin/settings/keys",
			"tskey-auth-«A12»-«A32» tskey-api-«A8»-«A12»",
			token("tskey-auth- tskey-api- tskey-client- tskey-scim- tskey-webhook-", alnum(5, 40), lit("-"), alnum(8, 80))),
		entry(VaultToken, "HashiCorp Vault token", "Run vault token revoke on it.",
			"hvs.«B95» hvs.«A24» hvb.«B150»",
			weak("hvs. hvb. hvr.", url64(24, 400)).cutBelow(90)),
		entry(TerraformToken, "Terraform Cloud token", "https://app.terraform.io/app/settings/tokens",
			"«A14».atlasv1.«B67»",
			token(".atlasv1.", url64(56, 80)).after(alnum(14, 14))),
		entry(PulumiToken, "Pulumi token", "https://app.pulumi.com/account/tokens",
			"pul-«H40»",
			token("pul-", hex(40))),
		entry(DopplerToken, "Doppler token", "https://dashboard.doppler.com",
			"dp.pt.«A43» dp.st.dev_eu.«A43»",
			token("dp.pt. dp.ct. dp.sa. dp.st.", alnum(40, 48)),
			token("dp.st.", url64(1, 35), lit("."), alnum(40, 48))),
		entry(OnePasswordToken, "1Password service account token", "https://my.1password.com/developer-tools",
			"ops_eyJ«A300»",
			token("ops_", lit("eyJ"), run(lex.Base64|lex.Base64URL, 200, unbounded), run(lex.Equals, 0, 2))),
		entry(AgeSecretKey, "age secret key", "Make a new key, and encrypt again whatever the old one opens.",
			"AGE-SECRET-KEY-1«U58»",
			token("AGE-SECRET-KEY-1", run(lex.Upper|lex.Digit, 58, 58))),
		entry(SupabaseToken, "Supabase token or secret key", "https://supabase.com/dashboard/account/tokens",
			"sbp_«H40» sb_secret_«B31»",
			token("sbp_oauth_ sbp_v0_ sbp_", hex(40)),
			token("sb_secret_", url64(28, 44))),
		entry(NeonAPIKey, "Neon API key", "https://console.neon.tech/app/settings/api-keys",
			"napi_«A64»",
			weak("napi_", alnum(60, 70))),
		entry(PlanetScaleToken, "PlanetScale password or token", "https://app.planetscale.com",
			"pscale_pw_«B43» pscale_tkn_«B43»",
			token("pscale_pw_ pscale_tkn_ pscale_oauth_", url64(32, 64))),
		entry(MongoDBAtlasSecret, "MongoDB Atlas service account secret", "https://cloud.mongodb.com",
			"mdb_sa_sk_«B40»",
			token("mdb_sa_sk_", url64(36, 48))),
		entry(DatabricksToken, "Databricks token", "Revoke it in your workspace, under Settings, Developer, Access tokens.",
			"dapi«H32» dapi«H32»-2",
			weak("dapi", hex(32), maybe(lit("-"), digits(1, 1)))),
	}
}
