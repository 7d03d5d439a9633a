package strict

import "github.com/memsweep/memsweep/detectors/internal/lex"

// The names of the detectors for model and AI tooling providers.
const (
	OpenRouterAPIKey  = "openrouter-api-key"
	HuggingFaceToken  = "huggingface-token"
	GroqAPIKey        = "groq-api-key"
	XAIAPIKey         = "xai-api-key"
	PerplexityAPIKey  = "perplexity-api-key"
	ReplicateToken    = "replicate-token"
	TogetherAPIKey    = "together-api-key"
	CerebrasAPIKey    = "cerebras-api-key"
	FireworksAPIKey   = "fireworks-api-key"
	NVIDIAAPIKey      = "nvidia-api-key"
	MiniMaxAPIKey     = "minimax-api-key"
	BedrockAPIKey     = "bedrock-api-key"
	ElevenLabsAPIKey  = "elevenlabs-api-key"
	LangSmithAPIKey   = "langsmith-api-key"
	LangfuseSecretKey = "langfuse-secret-key"
	WandbAPIKey       = "wandb-api-key"
	PineconeAPIKey    = "pinecone-api-key"
	TavilyAPIKey      = "tavily-api-key"
	FirecrawlAPIKey   = "firecrawl-api-key"
	JinaAPIKey        = "jina-api-key"
	ApifyToken        = "apify-token"
	RunPodAPIKey      = "runpod-api-key"
)

func modelProviders() []format {
	return []format{
		entry(OpenRouterAPIKey, "OpenRouter API key", "https://openrouter.ai/settings/keys",
			"sk-or-v1-«H64»",
			token("sk-or-v1-", alnum(48, 80))),
		entry(HuggingFaceToken, "Hugging Face token", "https://huggingface.co/settings/tokens",
			"hf_«A34» api_org_«A34»",
			weak("hf_ api_org_", alnum(34, 40))),
		entry(GroqAPIKey, "Groq API key", "https://console.groq.com/keys",
			"gsk_«A20»WGdyb3FY«A24»",
			token("gsk_", alnum(48, 60))),
		entry(XAIAPIKey, "xAI API key", "https://console.x.ai",
			"xai-«A80»",
			token("xai-", alnum(70, 120))),
		entry(PerplexityAPIKey, "Perplexity API key", "https://www.perplexity.ai/settings/api",
			"pplx-«A48»",
			token("pplx-", alnum(44, 60))),
		entry(ReplicateToken, "Replicate token", "https://replicate.com/account/api-tokens",
			"r8_«A37»",
			weak("r8_", alnum(37, 40))),
		entry(TogetherAPIKey, "Together AI API key", "https://api.together.ai/settings/api-keys",
			"tgp_v1_«B43»",
			token("tgp_v1_", url64(40, 60))),
		entry(CerebrasAPIKey, "Cerebras API key", "https://cloud.cerebras.ai",
			"csk-«L48»",
			token("csk-", alnum(48, 52))),
		entry(FireworksAPIKey, "Fireworks API key", "https://app.fireworks.ai/settings/users/api-keys",
			"fw_«A24»",
			weak("fw_", alnum(22, 26)).checkedBy(hasBothCases)),
		entry(NVIDIAAPIKey, "NVIDIA API key", "https://org.ngc.nvidia.com/setup/api-keys",
			"nvapi-«B64»",
			token("nvapi-", url64(56, 80))),
		entry(MiniMaxAPIKey, "MiniMax API key", "https://platform.minimax.io",
			"sk-api-«B119»",
			token("sk-api-", url64(100, 140))),
		entry(BedrockAPIKey, "Amazon Bedrock API key", "https://console.aws.amazon.com/bedrock/home#/api-keys",
			"ABSK«A128»== bedrock-api-key-«A300»",
			token("ABSK", run(lex.Base64, 109, 269), run(lex.Equals, 0, 2)).checkedBy(standsAlone),
			token("bedrock-api-key-", padded(40)...)),
		entry(ElevenLabsAPIKey, "ElevenLabs API key", "https://elevenlabs.io/app/settings/api-keys",
			"sk_«H48»",
			weak("sk_", hex(48))),
		entry(LangSmithAPIKey, "LangSmith API key", "https://smith.langchain.com/settings",
			"lsv2_pt_«H32»_«H10»",
			token("lsv2_pt_ lsv2_sk_", alnum(32, 32), lit("_"), alnum(10, 10))),
		entry(LangfuseSecretKey, "Langfuse secret key", "https://cloud.langfuse.com",
			"sk-lf-«H8»-«H4»-«H4»-«H4»-«H12»",
			token("sk-lf-", uuid()...)),
		entry(WandbAPIKey, "Weights & Biases API key", "https://wandb.ai/settings",
			"wandb_v1_«A27»_«A49»",
			token("wandb_v1_", run(lex.Word, 70, 90))),
		entry(PineconeAPIKey, "Pinecone API key", "https://app.pinecone.io",
			"pcsk_«A6»_«A63»",
			token("pcsk_", alnum(4, 8), lit("_"), alnum(56, 70))),
		entry(TavilyAPIKey, "Tavily API key", "https://app.tavily.com",
			"tvly-«A32» tvly-dev-«A32»",
			token("tvly-dev- tvly-prod- tvly-", alnum(32, 64))),
		entry(FirecrawlAPIKey, "Firecrawl API key", "https://www.firecrawl.dev/app/api-keys",
			"fc-«H32»",
			weak("fc-", hex(32)).checkedBy(standsAlone)),
		entry(JinaAPIKey, "Jina API key", "https://jina.ai/api-dashboard",
			"jina_«A60»",
			token("jina_", alnum(28, 28), url64(30, 36))),
		entry(ApifyToken, "Apify token", "https://console.apify.com/settings/integrations",
			"apify_api_«A36»",
			token("apify_api_", alnum(32, 40))),
		entry(RunPodAPIKey, "RunPod API key", "https://console.runpod.io/user/settings",
			"rpa_«U40»«A6»",
			weak("rpa_", alnum(44, 50))),
	}
}
