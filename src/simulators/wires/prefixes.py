"""What comes before the paths of OpenAI's API, such as `/chat/completions`, on the servers that have them."""

_COMPATIBLE = (
    "api/v1",  # OpenRouter
    "v1beta/openai",  # Gemini
    "v1(?:beta1)?/projects/[^/]+/locations/[^/]+/endpoints/[^/]+",  # Vertex
    "inference(?:/v1)?",  # Fireworks, GitHub Models
    "v1/openai",  # DeepInfra
    "compatibility/v1",  # Cohere
    "compatible-mode/v1",  # Alibaba
    "api/(?:coding/)?paas/v4",  # Z.ai
    "engines/v1",  # Docker Model Runner
)
COMPATIBLE = f"/(?:{'|'.join(_COMPATIBLE)})"
OPENAI = f"(?:/v1|{COMPATIBLE})?"
# Groq and Bedrock have `/openai/v1` too.
AZURE = "(?:/openai(?:/v1|/deployments/(?P<model>[^/]+))?|/models)"
