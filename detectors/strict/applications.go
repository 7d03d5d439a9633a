package strict

import "github.com/memsweep/memsweep/detectors/internal/lex"

// The names of the detectors for chat, mail, commerce and office services.
const (
	SlackWebhook        = "slack-webhook"
	DiscordWebhook      = "discord-webhook"
	TelegramBotToken    = "telegram-bot-token"
	NotionToken         = "notion-token"
	LinearAPIKey        = "linear-api-key"
	AirtableToken       = "airtable-token"
	FigmaToken          = "figma-token"
	HubSpotToken        = "hubspot-token"
	ShopifyToken        = "shopify-token"
	StripeWebhookSecret = "stripe-webhook-secret"
	SendGridAPIKey      = "sendgrid-api-key"
	ResendAPIKey        = "resend-api-key"
	BrevoAPIKey         = "brevo-api-key"
)

func applications() []format {
	return []format{
		entry(SlackWebhook, "Slack webhook", "https://api.slack.com/apps",
			"hooks.slack.com/services/T«U10»/B«U10»/«A24»",
			token("hooks.slack.com/services/", lit("T"), alnum(6, 14), lit("/B"), alnum(6, 14), lit("/"), alnum(20, 32)).checkedBy(endsInSecret)),
		entry(DiscordWebhook, "Discord webhook", "Delete it in the channel's settings, under Integrations.",
			"discord.com/api/webhooks/«D19»/«B68»",
			token("discord.com/api/webhooks/ discordapp.com/api/webhooks/", digits(17, 20), lit("/"), url64(60, 80)).checkedBy(endsInSecret)),
		entry(TelegramBotToken, "Telegram bot token", "Send /revoke to @BotFather.",
			"«D10»:AA«B33»",
			token(":AA", url64(32, 34)).after(digits(8, 10)).outsideRuns()),
		entry(NotionToken, "Notion token", "https://www.notion.so/profile/integrations",
			"ntn_«D11»«A35» secret_«A43»",
			token("ntn_", alnum(44, 50)),
			weak("secret_", alnum(43, 43)).checkedBy(hasBothCases)),
		entry(LinearAPIKey, "Linear API key", "https://linear.app/settings/account/security",
			"lin_api_«A40»",
			token("lin_api_", alnum(36, 48))),
		entry(AirtableToken, "Airtable token", "https://airtable.com/create/tokens",
			"pat«A14».«H64»",
			weak("pat", alnum(14, 14), lit("."), hex(64))),
		entry(FigmaToken, "Figma token", "https://www.figma.com/settings",
			"figd_«B40»",
			token("figd_", url64(36, 60))),
		entry(HubSpotToken, "HubSpot token", "Rotate it in HubSpot, under Integrations, Private Apps.",
			"pat-na1-«H8»-«H4»-«H4»-«H4»-«H12»",
			token("pat-na1- pat-na2- pat-eu1-", uuid()...)),
		entry(ShopifyToken, "Shopify token", "https://admin.shopify.com/settings/apps",
			"shpat_«H32» shpss_«H32»",
			token("shpat_ shpca_ shppa_ shpss_", run(lex.Hex|lex.UpperHex, 32, 32))),
		entry(StripeWebhookSecret, "Stripe webhook signing secret", "https://dashboard.stripe.com/webhooks",
			"whsec_«A32» whsec_«H64»",
			token("whsec_", padded(32)...)),
		entry(SendGridAPIKey, "SendGrid API key", "https://app.sendgrid.com/settings/api_keys",
			"SG.«B22».«B43»",
			token("SG.", url64(20, 24), lit("."), url64(40, 48))),
		entry(ResendAPIKey, "Resend API key", "https://resend.com/api-keys",
			"re_«A8»_«A24»",
			weak("re_", alnum(8, 9), lit("_"), alnum(24, 24)).checkedBy(hasBothCases)),
		entry(BrevoAPIKey, "Brevo API key", "https://app.brevo.com/settings/keys/api",
			"xkeysib-«H64»-«A16»",
			token("xkeysib- xsmtpsib-", hex(64), lit("-"), alnum(16, 16))),
	}
}
