"""Finds vendors' API tokens by their prefixes, most of which are listed by gitleaks."""

import re
from collections.abc import Iterator
from functools import cache

from madcap_tui.checks.secrets.values import Span

_HEX, _UPPER, _PLAIN = "a-fA-F0-9", "A-Z0-9", "A-Za-z0-9"
_URL_SAFE, _BASE64 = r"\w-", r"\w+/=-"

VENDORS: dict[str, tuple[str, str, int]] = {
    "1Password": ("ops_eyJ", _BASE64, 32),
    "1Password account": ("A3-", _UPPER + "-", 32),
    "Adobe": ("p8e-", _URL_SAFE, 32),
    "age": ("AGE-SECRET-KEY-", _UPPER, 32),
    "Alibaba": ("LTAI", _PLAIN, 16),
    "Artifactory": ("AKCp cmVmd", _PLAIN, 56),
    "Atlassian": ("ATATT3 ATCTT3", _BASE64, 32),
    "AWS": ("AKIA ASIA ABIA ACCA", _UPPER, 16),
    "Bedrock": ("ABSK bedrock-api-key-", _BASE64, 28),
    "Brevo": ("xkeysib-", _URL_SAFE, 32),
    "Cerebras": ("csk-", _PLAIN, 32),
    "Clojars": ("CLOJARS_", _PLAIN, 32),
    "Cloudflare": ("v1.0-", _HEX + "-", 160),
    "Databricks": ("dapi", _HEX + "-", 32),
    "Defined Networking": ("dnkey-", _BASE64, 32),
    "DigitalOcean": ("dop_v1_ doo_v1_ dor_v1_", _HEX, 32),
    "Discord": ("discord.com/api/webhooks/", _BASE64, 32),
    "Docker": ("dckr_pat_ dckr_oat_", _URL_SAFE, 20),
    "Doppler": ("dp.pt. dp.st. dp.sa. dp.ct.", r"\w.-", 32),
    "Dropbox": ("sl.", r"\w.=-", 128),
    "Duffel": ("duffel_live_ duffel_test_", _BASE64, 32),
    "Dynatrace": ("dt0c01.", _PLAIN + ".", 32),
    "EasyPost": ("EZAK EZTK", _PLAIN, 48),
    "Facebook": ("EAAM EAAC", _PLAIN, 100),
    "Flutterwave": ("FLWSECK- FLWSECK_TEST-", _URL_SAFE, 12),
    "Fly.io": ("fo1_ fm1a_ fm1r_ fm2_", _BASE64, 32),
    "Frame.io": ("fio-u-", _BASE64, 32),
    "GitHub": ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w", 30),
    "GitLab": (
        "glpat- glrt- gldt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- GR1348941",
        _URL_SAFE,
        20,
    ),
    "Google": ("AIza GOCSPX- ya29.", _URL_SAFE, 20),
    "Grafana": ("glc_ glsa_ eyJrIjoi", _BASE64, 32),
    "Groq": ("gsk_", _PLAIN, 32),
    "Heroku": ("HRKU-", _URL_SAFE, 32),
    "Hugging Face": ("hf_ api_org_", _PLAIN, 30),
    "Infracost": ("ico-", _PLAIN, 32),
    "JWT in base64": ("ZXlKaGJHY2lP ZXlKMGVYQWlP", _BASE64, 32),
    "LangSmith": ("lsv2_pt_ lsv2_sk_", r"\w", 32),
    "Linear": ("lin_api_", _PLAIN, 32),
    "Mailgun": ("key-", _HEX, 32),
    "New Relic": ("NRAK- NRII- NRJS-", _URL_SAFE, 19),
    "Notion": ("ntn_", _PLAIN, 32),
    "npm": ("npm_", _PLAIN, 32),
    "NVIDIA": ("nvapi-", _URL_SAFE, 32),
    "Octopus": ("API-", _UPPER, 26),
    "OpenAI, Anthropic and others": ("sk-", _URL_SAFE, 20),
    "OpenShift": ("sha256~", _URL_SAFE, 32),
    "Perplexity": ("pplx-", _PLAIN, 32),
    "Pinecone": ("pcsk_", r"\w", 48),
    "PlanetScale": ("pscale_tkn_ pscale_oauth_ pscale_pw_", _BASE64, 32),
    "Postman": ("PMAK-", _HEX + "-", 32),
    "Prefect": ("pnu_", _PLAIN, 32),
    "Pulumi": ("pul-", _HEX, 32),
    "PyPI": ("pypi-AgE", _URL_SAFE, 32),
    "ReadMe": ("rdme_", _PLAIN, 32),
    "Replicate": ("r8_", _PLAIN, 32),
    "RubyGems": ("rubygems_", _HEX, 32),
    "Scalingo": ("tk-us-", _URL_SAFE, 32),
    "SendGrid": ("SG.", r"\w.-", 48),
    "Sentry": ("sntrys_ sntryu_", _BASE64, 32),
    "SettleMint": ("sm_aat_ sm_pat_ sm_sat_", _PLAIN, 16),
    "Shippo": ("shippo_live_ shippo_test_", _HEX, 32),
    "Shopify": ("shpat_ shpca_ shppa_ shpss_", _HEX, 32),
    "Slack": ("xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", _URL_SAFE, 10),
    "Slack webhook": (
        "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/",
        r"\w/",
        24,
    ),
    "Sonar": ("sqa_ sqp_ squ_", _HEX, 40),
    "Sourcegraph": ("sgp_", r"\w", 40),
    "Square": ("sq0atp- sq0csp-", _URL_SAFE, 22),
    "Stripe": ("sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", _PLAIN, 10),
    "Stripe webhook": ("whsec_", _BASE64, 24),
    "Supabase": ("sbp_ sb_secret_", _URL_SAFE, 24),
    "Tailscale": ("tskey-", _URL_SAFE, 24),
    "Tavily": ("tvly-", _URL_SAFE, 32),
    "Teams webhook": ("webhook.office.com/webhookb2/", r"\w@/-", 64),
    "Together": ("tgp_v1_", _URL_SAFE, 32),
    "Twilio": ("SK", _HEX, 32),
    "Typeform": ("tfp_", _BASE64, 32),
    "Vault": ("hvs. hvb.", _URL_SAFE, 24),
    "xAI": ("xai-", _PLAIN, 32),
}
"""For each vendor: its prefixes, the characters that follow, and at least how many."""

# Tokens whose mark is not a plain prefix: a JWT, Airtable, ClickHouse, Harness, Terraform, Azure, Telegram.
_OTHER_SHAPES = (
    r"eyJ[\w-]{8,2000}+(?:\.[\w-]++){2,4}",
    r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}",
    r"4b1d(?![0-9a-f]{38})[A-Za-z0-9]{38}\b",
    r"[ps]at\.[\w-]{22}\.\w{24}\.\w{20,}",
    r"\w{14}\.atlasv1\.[\w=-]{32,}",
    r"[\w~.]{3}\dQ~[\w~.-]{30,}",
    r"AA(?<=\d{8}:AA)[\w-]{33}",
    # Resend, Fireworks and Neon. Names in code have these prefixes too, but seldom this length and case.
    r"(?:re_[A-Za-z0-9]{8}|fw)_(?=(?:[a-z0-9]*+[A-Z]){5})(?=[A-Za-z]*+\d)[A-Za-z0-9]{22,24}\b",
    r"npg_(?=(?:[a-z0-9]*+[A-Z]){2})(?=[A-Za-z]*+\d)[A-Za-z0-9]{12}\b",
)
# Such as a CSS class.
_LOWER_CASE_WORDS = re.compile(r"[a-z]{1,15}+(?:[-_.]++[a-z]{1,15}+)++(?:-\d{1,2})?")
# A token starts a word, or follows an escape such as `\n` or `%3D`.
_BEFORE = r"[^A-Za-z0-9](?:(?<=\\)[nrt]|(?<=%)[0-9A-F]{2})??(?=[\w.~+/=-]{15})"
# Tokens are sought only in long runs of these characters, which a search for a literal finds quickly.
_RUN_MARKS = bytes(ord("x" if re.match(r"[\w.~+/=@-]", chr(byte), re.ASCII) else " ") for byte in range(256))
_LONG_RUN = re.compile(b"x" * 15 + b"+")


@cache
def _token_pattern() -> re.Pattern[str]:
    """One pattern, with the shapes grouped by their first letter."""
    by_letter: dict[str, list[str]] = {}
    for prefixes, alphabet, least in VENDORS.values():
        for prefix in prefixes.split():
            by_letter.setdefault(prefix[0], []).append(f"{re.escape(prefix[1:])}[{alphabet}]{{{least},}}+")
    shapes = [f"{letter}(?:{'|'.join(rests)})" for letter, rests in by_letter.items()]
    return re.compile(rf"{_BEFORE}((?:{'|'.join([*_OTHER_SHAPES, *shapes])})(?:\.[\w-]{{9,}}+)*+)", re.ASCII)


def vendor_tokens(text: str) -> Iterator[Span]:
    padded, pattern = " " + text, _token_pattern()
    for run in _LONG_RUN.finditer(padded.encode("ascii", "replace").translate(_RUN_MARKS)):
        for found in pattern.finditer(padded, run.start() - 1, run.end()):
            if not _LOWER_CASE_WORDS.fullmatch(found[1]):
                yield found.start(1) - 1, found.end(1) - 1
