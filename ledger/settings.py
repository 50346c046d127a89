"""Settings, read from `LEDGER_*` environment variables."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import platformdirs
from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ledger.errors import InvalidInput

APPLICATION = "claim-ledger"
JsonSetting = Annotated[dict[str, Any], NoDecode, BeforeValidator(lambda v: json.loads(v) if isinstance(v, str) else v)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LEDGER_", env_ignore_empty=True)

    url: str | None = None
    replica_url: str | None = None
    replica_lag: float = Field(default=0, ge=0, allow_inf_nan=False)
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path(APPLICATION))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path(APPLICATION))
    embedded: Literal["auto", "debian", "conda-forge", "off"] = "auto"
    debian_mirror: str | None = None

    embedding_url: str | None = None
    embedding_model: str | None = None
    embedding_api_key: SecretStr | None = None
    previous_embedding_url: str | None = None
    previous_embedding_model: str | None = None
    previous_embedding_api_key: SecretStr | None = None

    model_url: str | None = None
    model: str | None = None
    model_api_key: SecretStr | None = None
    model_options: JsonSetting = Field(default_factory=dict)
    model_concurrency: int = Field(default=4, ge=1, le=64)
    model_budget: int | None = Field(default=None, ge=0)
    model_timeout: float = Field(default=300, gt=0)
    summary_context: int = Field(default=2500, ge=100)
    checker: Literal["model", "entailment"] = "model"

    if not TYPE_CHECKING:

        def __init__(self, **given):
            try:
                super().__init__(**given)
            except ValidationError as error:
                problem = error.errors()[0]
                raise InvalidInput(problem["msg"], f"LEDGER_{str(problem['loc'][0]).upper()}") from None
