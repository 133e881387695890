"""The one module that imports litellm, which takes seconds: import it only to call a model."""

import asyncio
import copy
import logging
import os
from collections.abc import Sequence
from typing import Any

# litellm reads these as it is imported. Without them it fetches lists from the internet and
# loads a `.env` of its own finding.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")

import litellm

from orchestrator import metrics
from orchestrator.environment import OWN_PREFIXES, Environ
from orchestrator.errors import SetupError
from orchestrator.understanding.model.completer import Message, ModelFailed, Purpose, Schema
from orchestrator.understanding.model.settings import ModelSettings

log = logging.getLogger(__name__)

ANSWER_TOKENS = 400
THINKING_TOKENS = 2048  # providers count thoughts against the answer's limit
# Models that think unless told not to, and the least effort that all of a provider's accept.
LEAST_EFFORT = {"gemini": "minimal", "vertex_ai": "minimal", "openai": "low", "azure": "low"}


class LitellmCompleter:
    def __init__(self, settings: ModelSettings, environ: Environ) -> None:
        _silence_litellm()
        _export_provider_variables(environ)
        self._timeout = settings.timeout_seconds
        try:
            model, provider, _, _ = litellm.get_llm_provider(settings.model or "")
        except Exception:
            raise SetupError(
                f"TRIP_MODEL: {settings.model!r} names no provider; "
                "write it as provider/model, such as gemini/gemini-2.5-flash"
            ) from None
        supported = litellm.get_supported_openai_params(model, provider) or ()
        # `drop_params` would do this filtering, but it also repeats a refused call.
        tuning = {k: v for k, v in _tuning(model, provider).items() if k in supported}
        self._options: dict[str, Any] = tuning | {
            "model": settings.model,
            "api_base": settings.api_base,
            "api_key": _api_key(settings),
            "timeout": self._timeout,
            "max_retries": 0,
        }
        self._takes_json = "response_format" in supported
        # litellm has no facts on a server of the operator's own; the usual ones take schemas.
        self._takes_schema = litellm.supports_response_schema(model, provider) or (
            provider == "openai" and settings.api_base is not None
        )

    async def complete(self, purpose: Purpose, messages: Sequence[Message], schema: Schema) -> str:
        try:
            text = _text(await self._call(purpose, messages, schema))
        except ModelFailed as failure:
            metrics.MODEL_CALLS.labels(purpose, str(failure)).inc()
            raise
        metrics.MODEL_CALLS.labels(purpose, "ok").inc()
        return text

    async def aclose(self) -> None:
        """Release connections."""
        await litellm.close_litellm_async_clients()

    async def _call(self, purpose: Purpose, messages: Sequence[Message], schema: Schema) -> Any:
        try:
            async with asyncio.timeout(self._timeout):
                return await litellm.acompletion(
                    messages=[dict(message) for message in messages],
                    **self._options,
                    **self._format(purpose, schema),
                )
        except (TimeoutError, litellm.Timeout):
            raise ModelFailed("timeout") from None
        except Exception as error:
            # The error's text may quote the prompt or the key.
            facts = {"error": type(error).__name__, "status": getattr(error, "status_code", None)}
            log.warning("The model's provider gave an error", extra=facts)
            raise ModelFailed("error") from None

    def _format(self, purpose: Purpose, schema: Schema) -> dict[str, Any]:
        if not self._takes_json:
            return {}
        if not self._takes_schema:
            return {"response_format": {"type": "json_object"}}
        # A copy, because litellm rewrites schemas in place for some providers.
        named = {"name": purpose, "schema": copy.deepcopy(schema), "strict": True}
        return {"response_format": {"type": "json_schema", "json_schema": named}}


def _silence_litellm() -> None:
    """Its logs and its prints to stdout hold prompts, and so customers' words."""
    litellm.suppress_debug_info = True
    litellm.turn_off_message_logging = True
    litellm.disable_hf_tokenizer_download = True
    for name in ("LiteLLM", "openai"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)


def _export_provider_variables(environ: Environ) -> None:
    """litellm looks for keys in the process's environment, and they may be in `.env`."""
    for name, value in environ.items():
        if not name.startswith(OWN_PREFIXES):
            os.environ.setdefault(name, value)


def _api_key(settings: ModelSettings) -> str | None:
    """None leaves litellm to find the provider's own variable."""
    if settings.api_key is not None:
        return settings.api_key.get_secret_value()
    needs = litellm.validate_environment(settings.model)["missing_keys"]
    if not (missing := [name for name in needs if name.endswith("_API_KEY")]):
        return None
    if settings.api_base is not None:
        return "none"  # a local server wants no key, but the client will not call without one
    # Not an error: some providers also take credentials that litellm's check does not know.
    log.warning("TRIP_MODEL has no key, so its calls may all fail", extra={"missing": missing})
    return None


def _tuning(model: str, provider: str) -> dict[str, Any]:
    if not litellm.supports_reasoning(model, provider):
        return {"max_tokens": ANSWER_TOKENS, "temperature": 0}
    tuning: dict[str, Any] = {"max_tokens": ANSWER_TOKENS + THINKING_TOKENS}
    if provider in LEAST_EFFORT and "claude" not in model:  # for Claude, any effort turns it on
        tuning["reasoning_effort"] = LEAST_EFFORT[provider]
    return tuning


def _text(response: Any) -> str:
    if usage := getattr(response, "usage", None):
        metrics.MODEL_TOKENS.labels("input").inc(max(usage.prompt_tokens or 0, 0))
        metrics.MODEL_TOKENS.labels("output").inc(max(usage.completion_tokens or 0, 0))
    if not response.choices:
        raise ModelFailed("empty")
    choice = response.choices[0]
    if choice.finish_reason in ("length", "content_filter"):
        raise ModelFailed("cut_off")
    text = choice.message.content
    if not isinstance(text, str) or not text.strip():
        raise ModelFailed("empty")
    return text
